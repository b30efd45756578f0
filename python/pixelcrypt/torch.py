"""torch tensors. On a GPU they are decrypted and encrypted there, on torch's current stream."""

import contextlib
from collections.abc import Iterable, Mapping, Sequence

import torch

from pixelcrypt._age import Span
from pixelcrypt._checkpoint import safe_open
from pixelcrypt._devices import HOST, Device, DeviceLike
from pixelcrypt._dtypes import FRAMEWORK_NAMES, dtype_named
from pixelcrypt._errors import DeviceError, FormatError
from pixelcrypt._header import Layout
from pixelcrypt._identity import Identity
from pixelcrypt._locations import StorageOptions, StrPath
from pixelcrypt._saving import save
from pixelcrypt._sharing import overlaps, tied, views

__all__ = ["load_file", "load_model", "save_file", "save_model"]

_CUDA_STREAM_LEGACY = 1
# torch's allocator serves tensors up to this size from a pool of their own.
_MAX_SMALL_SIZE = 1 << 20


def load_file(
    filename: StrPath, identity: Identity, device: DeviceLike = "cuda", *, storage_options: StorageOptions = None
) -> dict[str, torch.Tensor]:
    """Decrypts every tensor of a file, or of the shards that an index names. They are ready when this returns."""
    with safe_open(filename, identity, "pt", device, storage_options=storage_options) as file:
        return file.get_tensors()


def save_file(
    tensors: Mapping[str, torch.Tensor],
    filename: StrPath,
    recipients: str | Iterable[str],
    metadata: Mapping[str, str] | None = None,
) -> None:
    """Encrypts the tensors to each recipient. A failure leaves any earlier file as it was.

    They must be dense and contiguous, share no memory, and be on the host or on one GPU.
    """
    # These stay alive until the file is written.
    resolved = {name: _checked(name, tensor) for name, tensor in tensors.items()}
    for first, second in overlaps(resolved):
        raise RuntimeError(f"{first!r} and {second!r} share memory; use save_model, or clone one of them")
    gpus = {Device.named(tensor.device) for tensor in resolved.values() if tensor.is_cuda}
    if len(gpus) > 1:
        raise ValueError("the tensors are on several GPUs; save a file for each")
    device = gpus.pop() if gpus else HOST
    described = {
        name: (_layout_of(name, tensor), Span(tensor.is_cuda, tensor.data_ptr(), tensor.nbytes))
        for name, tensor in resolved.items()
    }
    save(described, filename, recipients, metadata, device, _current_stream(device))


def save_model(
    model: torch.nn.Module,
    filename: StrPath,
    recipients: str | Iterable[str],
    metadata: Mapping[str, str] | None = None,
) -> None:
    """Saves a model's state. Tied weights are saved under their first name, and a view of another is left out."""
    state = model.state_dict()
    distinct = {names[0]: state[names[0]] for names in tied(state)}
    left_out = views(distinct, distinct)
    tensors = {name: tensor.contiguous() for name, tensor in distinct.items() if name not in left_out}
    tensors |= {name: tensors[name].clone() for _, name in overlaps(tensors)}
    save_file(tensors, filename, recipients, metadata)


def load_model(
    model: torch.nn.Module,
    filename: StrPath,
    identity: Identity,
    strict: bool = True,
    device: DeviceLike = "cuda",
    *,
    storage_options: StorageOptions = None,
) -> tuple[list[str], list[str]]:
    """Decrypts on the device, and copies into the model. Returns the missing names and the unexpected ones."""
    loaded = load_file(filename, identity, device, storage_options=storage_options)
    state = model.state_dict()
    for names in tied(state):
        if present := [name for name in names if name in loaded]:
            loaded.update({name: loaded[present[0]] for name in names if name not in present})
    # A view gets its values when its owner does, so it is only copied onto itself.
    loaded |= {name: state[name] for name in views(state, loaded) if name not in loaded}
    missing, unexpected = model.load_state_dict(loaded, strict)
    return missing, unexpected


class _Allocator:
    def __init__(self, device: "DeviceLike | None") -> None:
        self.device = Device.named("cuda" if device is None else device)
        self.device.engine()
        if self.device.is_gpu and not torch.cuda.is_available():
            raise DeviceError("this build of torch cannot use the GPU")
        self._place = torch.device(str(self.device))

    def allocate(self, layouts: Sequence[Layout]) -> list[tuple[torch.Tensor, int]]:
        if self.device.is_gpu and len(layouts) > 1:
            self._reserve(sum(layout.size + 512 for layout in layouts if layout.size > _MAX_SMALL_SIZE))
        tensors = [
            torch.empty(layout.stored_shape, dtype=_torch_dtype(layout.dtype), device=self._place) for layout in layouts
        ]
        return [(tensor, tensor.data_ptr()) for tensor in tensors]

    def stream(self) -> int:
        return _current_stream(self.device)

    def _reserve(self, size: int) -> None:
        """Leaves one block in torch's cache for it to split, which saves a cudaMalloc for each tensor."""
        lacking = size - (torch.cuda.memory_reserved(self._place) - torch.cuda.memory_allocated(self._place))
        if lacking > _MAX_SMALL_SIZE:
            with contextlib.suppress(torch.cuda.OutOfMemoryError):
                torch.empty(lacking, dtype=torch.uint8, device=self._place)


def _current_stream(device: Device) -> int:
    return (torch.cuda.current_stream(device.gpu).cuda_stream or _CUDA_STREAM_LEGACY) if device.is_gpu else 0


def _torch_dtype(dtype: str) -> torch.dtype:
    found = getattr(torch, FRAMEWORK_NAMES.get(dtype, "uint8"), None)
    if not isinstance(found, torch.dtype):
        raise FormatError(f"torch {torch.__version__} is too old for the dtype {dtype}")
    return found


def _layout_of(name: str, tensor: torch.Tensor) -> Layout:
    dtype = dtype_named(str(tensor.dtype).removeprefix("torch."), name)
    if dtype != "F4":
        return Layout(dtype, tuple(tensor.shape))
    # torch counts pairs, and the format counts values.
    *outer, pairs = tensor.shape or (1,)
    return Layout(dtype, (*outer, 2 * pairs))


def _checked(name: str, tensor: object) -> torch.Tensor:
    """Returns a tensor whose bytes are its values."""
    if not isinstance(tensor, torch.Tensor):
        raise ValueError(f"{name!r} is a {type(tensor).__name__}, not a tensor")
    if tensor.layout != torch.strided or tensor.is_nested:
        raise ValueError(f"{name!r} is not dense; call to_dense() on it")
    if not tensor.is_contiguous():
        raise ValueError(f"{name!r} is not contiguous; call contiguous() on it")
    if not (tensor.is_cuda or tensor.is_cpu) or (tensor.nbytes and not tensor.data_ptr()):
        raise ValueError(f"{name!r} has no data of its own on the host or on a CUDA device")
    return tensor.detach().resolve_conj().resolve_neg()
