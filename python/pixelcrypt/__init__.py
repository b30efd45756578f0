"""Loads and saves encrypted model weights, with the cryptography inside the GPU.

A file is an ordinary safetensors file under ordinary age. `pixelcrypt.torch`, `pixelcrypt.numpy` and
`pixelcrypt.transformers` are imported on first use, so this package needs none of those libraries.
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from pixelcrypt import _native
from pixelcrypt._age import DLPackBytes, read
from pixelcrypt._checkpoint import TensorSlice, safe_open
from pixelcrypt._errors import AuthenticationError, DeviceError, Error, FormatError, WrongKeyError
from pixelcrypt._identity import Identity

__all__ = [
    "AuthenticationError",
    "DLPackBytes",
    "DeviceError",
    "Error",
    "FormatError",
    "Identity",
    "TensorSlice",
    "WrongKeyError",
    "read",
    "safe_open",
]
__version__: str = _native.version

if TYPE_CHECKING:
    from pixelcrypt import numpy as numpy
    from pixelcrypt import torch as torch
    from pixelcrypt import transformers as transformers
else:

    def __getattr__(name: str) -> ModuleType:
        if name not in ("numpy", "torch", "transformers"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return importlib.import_module(f"{__name__}.{name}")
