"""Models of transformers 5, from a folder whose weights are encrypted."""

import os
import tempfile
from types import EllipsisType
from typing import Any, Self

import torch
import transformers

from pixelcrypt._checkpoint import TensorSlice, safe_open
from pixelcrypt._devices import Device, DeviceLike
from pixelcrypt._errors import FormatError
from pixelcrypt._header import MAX_JSON_SIZE
from pixelcrypt._identity import Identity
from pixelcrypt._locations import Location, StorageOptions, StrPath, is_url, locate
from pixelcrypt.torch import _torch_dtype

__all__ = ["from_pretrained"]

_CONFIG, _GENERATION_CONFIG = "config.json", "generation_config.json"


def from_pretrained(
    folder: StrPath,
    identity: Identity,
    device: DeviceLike = "cuda",
    *,
    model_class: type[Any] | None = None,
    subfolder: str = "",
    variant: str | None = None,
    storage_options: StorageOptions = None,
    **options: Any,  # noqa: ANN401
) -> Any:  # noqa: ANN401
    """Loads what `save_pretrained` wrote, with each NAME.safetensors replaced by NAME.safetensors.age.

    Each weight is decrypted into the memory that the model then uses. The class is the one that the config
    names, unless `model_class` gives another, or an Auto class. Other options go to its `from_pretrained`.
    """
    if "device_map" in options:
        raise TypeError("device_map could put weights on the host or the disk; name one device instead")
    target = Device.named(device)
    location = locate(folder, storage_options)
    label = location.name if is_url(folder) else os.fspath(folder)
    if subfolder:
        location = location.child(subfolder)
    infix = f".{variant}" if variant else ""
    names = (f"model{infix}.safetensors.age", f"model.safetensors.index{infix}.json")
    weights = next((place for place in map(location.child, names) if place.exists()), None)
    if weights is None:
        searched = os.path.join(label, subfolder) if subfolder else label
        raise FileNotFoundError(f"the folder {searched!r} has neither {' nor '.join(names)}")

    with (
        tempfile.TemporaryDirectory() as configs,
        safe_open(weights, identity, "pt", str(target)) as file,
    ):
        # transformers reads only local folders, and would take any other name for a hub's.
        _copy(location.child(_CONFIG), configs)
        if location.child(_GENERATION_CONFIG).exists() and "generation_config" not in options:
            _copy(location.child(_GENERATION_CONFIG), configs)
            options["generation_config"] = transformers.GenerationConfig.from_pretrained(configs)
        options.setdefault("config", configs)
        result = _concrete_class(model_class, configs).from_pretrained(
            None,
            state_dict={name: _LazyWeight(file.get_slice(name)) for name in file.offset_keys()},
            device_map={"": str(target)},
            **options,
        )
    model = result[0] if isinstance(result, tuple) else result
    model.name_or_path = model.config.name_or_path = label
    return result


def _copy(file: Location, folder: str) -> None:
    with open(os.path.join(folder, file.name), "wb") as copy:
        copy.write(file.read_start(MAX_JSON_SIZE))


def _concrete_class(given: type[Any] | None, configs: str) -> type[Any]:
    if given is not None and issubclass(given, transformers.PreTrainedModel):
        return given
    config = transformers.AutoConfig.from_pretrained(configs, trust_remote_code=False)
    if given is not None:
        with torch.device("meta"):
            return type(given.from_config(config, trust_remote_code=False))
    named = getattr(transformers, (config.architectures or [""])[0], None)
    if not isinstance(named, type) or not issubclass(named, transformers.PreTrainedModel):
        raise FormatError(f"{_CONFIG} names no model that transformers has; give model_class")
    return named


class _LazyWeight:
    """Stands for a tensor until transformers asks for `weight[...].to(device, dtype)`.

    transformers first reserves the model's size in torch's cache, so tensors that were loaded before that would
    double the memory.
    """

    def __init__(self, tensor: TensorSlice[torch.Tensor]) -> None:
        self._tensor = tensor
        self.get_shape = tensor.get_shape
        self.get_dtype = tensor.get_dtype

    @property
    def dtype(self) -> torch.dtype:
        return _torch_dtype(self.get_dtype())

    def is_floating_point(self) -> bool:
        return self.dtype.is_floating_point

    def __getitem__(self, index: EllipsisType) -> Self:
        if index is not ...:
            raise NotImplementedError("from_pretrained loads whole weights, onto one device")
        return self

    def to(self, device: object = None, dtype: torch.dtype | None = None) -> torch.Tensor:
        """The device is ignored, because transformers asks for the host when it converts some large weights."""
        return self._tensor[...].to(dtype=dtype)
