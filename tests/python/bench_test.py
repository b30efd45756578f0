import json
import subprocess
import sys
from pathlib import Path

import pytest

BENCHMARK = Path(__file__).parents[2] / "bench" / "load"


def run(device, tmp_path, *options):
    report = tmp_path / "report.json"
    subprocess.run(
        [sys.executable, BENCHMARK, "--device", device, "--folder", tmp_path, "--json", report, *options], check=True
    )
    assert list(tmp_path.iterdir()) == [report]
    return {result["name"]: result["value"] for result in json.loads(report.read_text())["results"]}


@pytest.mark.host
def test_the_benchmark_reports_beside_safetensors(device, tmp_path):
    results = run(device, tmp_path, "--mib", "8", "--tensors", "4", "--only", "pixelcrypt", "safetensors")
    for name in ("load/weights", "load/save", "load/weights/safetensors", "load/save/safetensors"):
        assert results[name] > 0


@pytest.mark.gpu
@pytest.mark.slow
def test_host_memory_does_not_grow_with_the_model(device, tmp_path):
    results = run(device, tmp_path, "--mib", "2048", "--only", "pixelcrypt")
    assert max(results["load/weights/host-memory"], results["load/save/host-memory"]) < 1000
