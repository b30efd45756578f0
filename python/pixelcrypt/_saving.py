"""Writing a file, so that its name has the old contents or the whole of the new."""

import contextlib
import os
import secrets
import stat
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pixelcrypt import _native
from pixelcrypt._age import Span
from pixelcrypt._devices import Device
from pixelcrypt._errors import WrongKeyError, naming_os_errors
from pixelcrypt._header import BITS, Layout, encode_header
from pixelcrypt._locations import StrPath, is_url
from pixelcrypt._progress import Progress


def save(
    tensors: Mapping[str, tuple[Layout, Span]],
    filename: StrPath,
    recipients: str | Iterable[str],
    metadata: Mapping[str, str] | None,
    device: Device,
    stream: int = 0,
) -> None:
    is_several = isinstance(recipients, Iterable) and not isinstance(recipients, str | bytes | Mapping)
    public_keys: list[Any] = list(recipients) if is_several else [recipients]
    for key in public_keys:
        if not isinstance(key, str):
            raise TypeError(f'a recipient is a string, "age1...", such as identity.recipient, not {type(key).__name__}')
    # The widest types go first, so that every tensor is aligned.
    names = sorted(tensors, key=lambda name: -BITS[tensors[name][0].dtype])
    header = encode_header({name: tensors[name][0] for name in names}, metadata)
    parts = [Span.of(header), *(tensors[name][1] for name in names)]
    engine = device.engine()
    total = sum(part.size for part in parts)
    with naming_os_errors(filename), _replacing(filename) as descriptor, Progress("Encrypting", total) as progress:
        try:
            _native.write(engine, [key.strip() for key in public_keys], parts, descriptor, stream, progress.report)
        except WrongKeyError as error:
            raise ValueError(f"a recipient cannot be used: {error}") from None


@contextlib.contextmanager
def _replacing(filename: StrPath) -> Iterator[int]:
    if is_url(filename):
        raise ValueError("a file can be saved only to a local path; upload it from there")
    target = os.path.realpath(filename)
    if os.path.exists(target) and not os.path.isfile(target):
        raise OSError(f"{os.fspath(filename)} is not a regular file")
    folder = os.path.dirname(target)
    temporary = os.path.join(folder, f".pixelcrypt-{secrets.token_hex(8)}")
    with _opened(folder, os.O_RDONLY | os.O_DIRECTORY) as directory:
        try:
            with _opened(temporary, os.O_RDWR | os.O_CREAT | os.O_EXCL) as descriptor:
                with contextlib.suppress(FileNotFoundError):
                    os.fchmod(descriptor, stat.S_IMODE(os.stat(target).st_mode))
                yield descriptor
                os.fsync(descriptor)
            os.replace(temporary, target)
        except BaseException:
            with contextlib.suppress(OSError):
                os.unlink(temporary)
            raise
        # Some file systems cannot sync a folder, and the file is whole by now.
        with contextlib.suppress(OSError):
            os.fsync(directory)


@contextlib.contextmanager
def _opened(path: str, flags: int) -> Iterator[int]:
    descriptor = os.open(path, flags, 0o666)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
