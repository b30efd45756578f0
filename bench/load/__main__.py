"""Times saving and loading model weights, beside each peer that is installed: python bench/load"""

import argparse
import json
import multiprocessing
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

import torch

from loaders import LOADERS
from trials import Figures, Model, time_loads, time_saves

T = TypeVar("T")


def in_subprocess(function: Callable[..., T], *arguments: object) -> T:
    """A fork saves importing torch again. It works because this process never starts CUDA."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(function, *arguments).result()


class Report:
    def __init__(self, size: int) -> None:
        self._size = size
        self.results: list[dict[str, object]] = []
        print(f"{'':36}{'GB/s':>8}{'first call':>12}{'CPU seconds':>13}{'host MB':>9}", flush=True)

    def add(self, name: str, figures: Figures) -> None:
        speed, first = self._size / figures.seconds / 1e9, self._size / figures.first_seconds / 1e9
        memory = figures.host_bytes / 1e6
        print(f"{name:36}{speed:8.2f}{first:12.2f}{figures.cpu_seconds:13.2f}{memory:9.0f}", flush=True)
        rows = [
            ("", speed, "GB/s"),
            ("/first", first, "GB/s"),
            ("/cpu", figures.cpu_seconds, "s"),
            ("/host-memory", memory, "MB"),
        ]
        self.results += [{"name": name + suffix, "value": value, "unit": unit} for suffix, value, unit in rows]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/load", description=__doc__)
    parser.add_argument("--device", default="cuda:0", help="cuda:N or cpu (default: %(default)s)")
    parser.add_argument("--mib", type=int, default=8192, help="the model's size (default: %(default)s)")
    parser.add_argument("--tensors", type=int, default=128, help="how many it has (default: %(default)s)")
    parser.add_argument("--folder", default="/dev/shm", help="where one file at a time is put (default: %(default)s)")
    parser.add_argument("--only", nargs="+", choices=LOADERS, default=list(LOADERS), help="leave the others out")
    parser.add_argument("--json", type=Path, help="write the results here too")
    arguments = parser.parse_args()
    if not 0 < arguments.tensors <= arguments.mib * 1024:
        parser.error("there must be a tensor, and each must have 1 KiB")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    model = Model(
        "cuda:0" if arguments.device == "cuda" else arguments.device,
        arguments.tensors,
        arguments.mib * 1024 // arguments.tensors * 1024,
    )
    if model.device != "cpu" and not in_subprocess(torch.cuda.is_available):
        sys.exit("torch finds no GPU; --device cpu measures the host")
    device = "the processor" if model.device == "cpu" else in_subprocess(torch.cuda.get_device_name, model.device)
    print(
        f"{arguments.mib} MiB in {arguments.tensors} tensors, on {device}. Host memory is the peak, less torch's own."
    )
    report = Report(model.tensor_count * model.tensor_size)
    has_failed = False
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        path = Path(folder, "model.safetensors")
        saved_by = None
        for name, loader in ((name, loader) for name, loader in LOADERS.items() if name in arguments.only):
            if problem := in_subprocess(loader.problem, model.device):
                print(f"{name} is not measured: {problem}", flush=True)
                has_failed |= name == "pixelcrypt"
                continue
            suffix = "" if name == "pixelcrypt" else f"/{name}"
            try:
                if saved_by is not loader.save:
                    path.unlink(missing_ok=True)
                    saved_by = None
                    report.add(f"load/save{suffix}", in_subprocess(time_saves, loader, model, path))
                    saved_by = loader.save
                report.add(f"load/weights{suffix}", in_subprocess(time_loads, loader, model, path))
            except Exception as error:
                print(f"{name} failed: {error.__cause__ or repr(error)}", flush=True)
                has_failed = True
    if arguments.json:
        arguments.json.write_text(json.dumps({"device": device, "results": report.results}, indent=2) + "\n")
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
