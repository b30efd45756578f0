"""Timed saves and loads. Each runs in a process of its own, whose peak memory is then its alone."""

import re
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import torch

from loaders import Loader, Tensors

MAX_ROUNDS = 5
# No round starts after this long.
BUDGET_SECONDS = 3


class Model(NamedTuple):
    """Random bytes, which each process can make again."""

    device: str
    tensor_count: int
    tensor_size: int

    def tensor(self, number: int) -> torch.Tensor:
        generator = torch.Generator(self.device).manual_seed(number)
        words = torch.empty(self.tensor_size // 8, dtype=torch.int64, device=self.device)
        return words.random_(-(1 << 63), None, generator=generator).view(torch.bfloat16).reshape(-1, 512)

    def holds(self, number: int, tensor: torch.Tensor) -> bool:
        return torch.equal(tensor.view(torch.int16), self.tensor(number).view(torch.int16))

    def wait(self) -> None:
        if self.device != "cpu":
            torch.cuda.synchronize(self.device)


class Figures(NamedTuple):
    seconds: float
    first_seconds: float
    cpu_seconds: float
    host_bytes: int


def resident_bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def measure(model: Model, action: Callable[[], None], after: Callable[[bool], None]) -> Figures:
    """Gives the medians of the rounds. `after` is not timed, and is told whether the round was the last."""
    model.holds(0, model.tensor(0))
    model.wait()
    torchs_own = resident_bytes("VmRSS")
    seconds: list[float] = []
    cpu_seconds: list[float] = []
    is_last = False
    while not is_last:
        start, cpu_start = time.perf_counter(), time.process_time()
        action()
        model.wait()
        seconds.append(time.perf_counter() - start)
        cpu_seconds.append(time.process_time() - cpu_start)
        is_last = len(seconds) == MAX_ROUNDS or sum(seconds) > BUDGET_SECONDS
        after(is_last)
    return Figures(
        statistics.median_low(seconds),
        seconds[0],
        statistics.median_low(cpu_seconds),
        resident_bytes("VmHWM") - torchs_own,
    )


def time_saves(loader: Loader, model: Model, path: Path) -> Figures:
    """The last round's file stays, for the loads to check."""
    loader.import_modules()
    tensors = {f"layer.{number}": model.tensor(number) for number in range(model.tensor_count)}
    return measure(model, lambda: loader.save(tensors, path), lambda is_last: None if is_last else path.unlink())


def time_loads(loader: Loader, model: Model, path: Path) -> Figures:
    loader.import_modules()
    tensors: Tensors = {}

    def check(_: bool) -> None:
        for number in range(model.tensor_count):
            if not model.holds(number, tensors[f"layer.{number}"]):
                raise RuntimeError(f"tensor {number} is wrong")
        # The next round must find neither the right bytes nor a warm allocator.
        for tensor in tensors.values():
            tensor.detach().zero_()
        del tensor
        tensors.clear()
        model.wait()
        torch.cuda.empty_cache()

    return measure(model, lambda: tensors.update(loader.load(path, model.device)), check)
