"""The package's exceptions. None holds a secret."""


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
