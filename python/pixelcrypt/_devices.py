"""Devices by torch's names, and the one engine that each has for the life of the process."""

import os
import re
import sys
import threading
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self, TypeAlias

from pixelcrypt import _native
from pixelcrypt._errors import DeviceError

if TYPE_CHECKING:
    import torch

DeviceLike: TypeAlias = "str | int | torch.device"


@dataclass(frozen=True)
class Device:
    # CUDA's ordinal, or None for the host.
    gpu: int | None

    @classmethod
    def named(cls, name: DeviceLike) -> Self:
        match = re.fullmatch(r"cpu(?::0)?|(cuda)|(?:cuda:)?([0-9]{1,4})", str(name))
        if match is None:
            raise ValueError(f"the device must be 'cpu', 'cuda' or 'cuda:N', not {name!r}")
        if match[1]:
            torch = sys.modules.get("torch")
            return cls(torch.cuda.current_device() if torch and torch.cuda.is_initialized() else 0)
        return cls(int(match[2]) if match[2] else None)

    @property
    def is_gpu(self) -> bool:
        return self.gpu is not None

    def __str__(self) -> str:
        return f"cuda:{self.gpu}" if self.is_gpu else "cpu"

    def engine(self) -> _native.Engine:
        # A forked child must make its own, and would inherit a lock that another thread held.
        key = (os.getpid(), self)
        with _locks.setdefault(key, threading.Lock()):
            if key not in _engines:
                _engines[key] = self._open()
            return _engines[key]

    def _open(self) -> _native.Engine:
        try:
            return _native.Engine.open(self.gpu)
        except DeviceError as error:
            # The library counts devices from 1, and torch from 0.
            cause = re.sub(r"has no device \d+", "has no such device", str(error))
            raise DeviceError(f"{self} cannot be used: {cause}") from None


HOST = Device(None)
_engines: dict[tuple[int, Device], _native.Engine] = {}
_locks: dict[tuple[int, Device], threading.Lock] = {}
