"""pixelcrypt and its peers, each called as its own manual says. Every key here is for random data alone."""

import base64
import functools
import importlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import torch

Tensors = dict[str, torch.Tensor]


class Loader(NamedTuple):
    # What it imports.
    modules: tuple[str, ...]
    save: Callable[[Tensors, Path], None]
    load: Callable[[Path, str], Tensors]
    needs_gpu: bool = False

    def import_modules(self) -> None:
        for module in self.modules:
            importlib.import_module(module)

    def problem(self, device: str) -> str | None:
        if self.needs_gpu and device == "cpu":
            return "it needs a GPU"
        try:
            self.import_modules()
        except (ImportError, OSError) as error:
            return str(error)
        return None


IDENTITY = "AGE-SECRET-KEY-190TRE78YFLXYSW2QWHCHQ37YLTTVKZQU24W9YA6F5HPS52K5XFDSFL07F3"
RECIPIENT = "age1hrnxpd4hl88z8hj7d34lcza3lujuxr33k5tc2nkcwv4smx5rz3dq2aee3k"


def save_pixelcrypt(tensors: Tensors, path: Path) -> None:
    import pixelcrypt

    path.with_name("identity").write_text(IDENTITY)
    pixelcrypt.torch.save_file(tensors, path, RECIPIENT)


def load_pixelcrypt(path: Path, device: str) -> Tensors:
    import pixelcrypt

    return pixelcrypt.torch.load_file(path, pixelcrypt.Identity.from_file(path.with_name("identity")), device)


def save_safetensors(tensors: Tensors, path: Path) -> None:
    import safetensors.torch

    safetensors.torch.save_file(tensors, path)


def load_safetensors(path: Path, device: str) -> Tensors:
    import safetensors.torch

    tensors = safetensors.torch.load_file(path, device)
    # On the host it only maps the file.
    return {name: tensor.clone() for name, tensor in tensors.items()} if device == "cpu" else tensors


def load_instanttensor(path: Path, device: str, is_buffered: bool = False) -> Tensors:
    import instanttensor

    # Its default maps a file on tmpfs, and passes over the page cache elsewhere.
    backend = instanttensor.BackendPolicy.BUFFERED if is_buffered else None
    with instanttensor.safe_open(str(path), "pt", device, backend=backend) as file:
        return dict(file.tensors())


def save_tensorizer(tensors: Tensors, path: Path) -> None:
    import tensorizer

    serializer = tensorizer.TensorSerializer(str(path), encryption=tensorizer.EncryptionParams(bytes(range(32))))
    serializer.write_state_dict(tensors)
    serializer.close()


def load_tensorizer(path: Path, device: str) -> Tensors:
    import tensorizer

    key = tensorizer.DecryptionParams.from_key(bytes(range(32)))
    with tensorizer.TensorDeserializer(str(path), device=device, encryption=key) as file:
        return dict(file)


def cryptotensors_keys() -> dict[str, dict[str, str]]:
    def encoded(digits: str) -> str:
        return base64.b64encode(bytes.fromhex(digits)).decode()

    private, public = "02" * 32, "8139770ea87d175f56a35466c34c7ecccb8d8a91b4ee37a25df60f5b8fc9b394"
    return {
        "enc_key": {"kty": "oct", "alg": "aes256gcm", "kid": "cipher", "k": encoded("01" * 32)},
        "sign_key": {"kty": "okp", "alg": "ed25519", "kid": "signer", "d": encoded(private), "x": encoded(public)},
    }


def save_cryptotensors(tensors: Tensors, path: Path) -> None:
    import cryptotensors.torch

    cryptotensors.torch.save_file(tensors, path, config=cryptotensors_keys())


def load_cryptotensors(path: Path, device: str) -> Tensors:
    import cryptotensors.torch

    cryptotensors.register_direct_key_provider(keys=list(cryptotensors_keys().values()))
    return dict(cryptotensors.torch.load_file(path, device))


INSTANTTENSOR = Loader(("instanttensor", "safetensors.torch"), save_safetensors, load_instanttensor, needs_gpu=True)
# InstantTensor follows safetensors, and loads the same file.
LOADERS = {
    "pixelcrypt": Loader(("pixelcrypt.torch",), save_pixelcrypt, load_pixelcrypt),
    "safetensors": Loader(("safetensors.torch",), save_safetensors, load_safetensors),
    "instanttensor": INSTANTTENSOR,
    "instanttensor-buffered": INSTANTTENSOR._replace(load=functools.partial(load_instanttensor, is_buffered=True)),
    "tensorizer": Loader(("tensorizer",), save_tensorizer, load_tensorizer),
    "cryptotensors": Loader(("cryptotensors.torch",), save_cryptotensors, load_cryptotensors),
}
