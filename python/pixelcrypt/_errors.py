"""The package's exceptions. None holds a secret."""

import contextlib
import errno
import os
from collections.abc import Iterator


class Error(Exception):
    """The base of the package's own exceptions."""


class WrongKeyError(Error):
    """The file is not for this identity, or the identity file is malformed."""


class AuthenticationError(Error):
    """The file was changed or cut off."""


class FormatError(Error):
    """This is not an age file, a safetensors file or an index, or it is past a limit."""


class DeviceError(Error):
    """The device is missing or has failed, cannot keep secrets out of system RAM, or lacks the identity."""


@contextlib.contextmanager
def naming_os_errors(path: str | bytes | os.PathLike[str]) -> Iterator[None]:
    """Gives an OSError the caller's name for the file, and an errno. The library has only the text of that."""
    try:
        yield
    except OSError as error:
        codes = (code for code in errno.errorcode if str(error).endswith(f": {os.strerror(code)}"))
        if (code := error.errno or next(codes, None)) is None:
            raise
        raise OSError(code, os.strerror(code), os.fsdecode(path)) from None
