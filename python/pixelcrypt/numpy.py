"""NumPy arrays, which are on the host. bfloat16 and the float8 types need ml_dtypes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pixelcrypt._age import Span
from pixelcrypt._checkpoint import safe_open
from pixelcrypt._devices import HOST, Device
from pixelcrypt._dtypes import FRAMEWORK_NAMES, dtype_named
from pixelcrypt._header import BITS, Layout
from pixelcrypt._identity import Identity
from pixelcrypt._locations import StorageOptions, StrPath
from pixelcrypt._saving import save

__all__ = ["load_file", "save_file"]


def load_file(
    filename: StrPath, identity: Identity, *, storage_options: StorageOptions = None
) -> dict[str, NDArray[Any]]:
    """Decrypts every tensor of a file, or of the shards that an index names, on all of the CPU's cores."""
    with safe_open(filename, identity, "np", storage_options=storage_options) as file:
        return file.get_tensors()


def save_file(
    tensor_dict: Mapping[str, NDArray[Any]],
    filename: StrPath,
    recipients: str | Iterable[str],
    metadata: Mapping[str, str] | None = None,
) -> None:
    """Encrypts the arrays to each recipient. A failure leaves any earlier file as it was."""
    arrays = {}
    for name, array in tensor_dict.items():
        if not isinstance(array, np.ndarray | np.generic):
            raise ValueError(f"{name!r} is a {type(array).__name__}, not an array")
        arrays[name] = np.asarray(array, array.dtype.newbyteorder("<") if array.dtype.byteorder == ">" else None, "C")
    described = {
        name: (Layout(dtype_named(array.dtype.name, name), array.shape), Span(False, array.ctypes.data, array.nbytes))
        for name, array in arrays.items()
    }
    save(described, filename, recipients, metadata, HOST)


class _Allocator:
    device = HOST

    def __init__(self, device: str | None) -> None:
        if device is not None and Device.named(device).is_gpu:
            raise ValueError("NumPy's arrays are on the host; use the framework 'pt' for a GPU")

    def allocate(self, layouts: Sequence[Layout]) -> list[tuple[NDArray[Any], int]]:
        arrays = [np.empty(layout.stored_shape, _numpy_dtype(layout.dtype)) for layout in layouts]
        return [(array, array.ctypes.data) for array in arrays]

    def stream(self) -> int:
        return 0


def _numpy_dtype(dtype: str) -> np.dtype[Any]:
    name = FRAMEWORK_NAMES[dtype] if BITS[dtype] >= 8 else "uint8"
    if hasattr(np, name):
        return np.dtype(name)
    import ml_dtypes

    scalar: type[np.generic] = getattr(ml_dtypes, name)
    return np.dtype(scalar)
