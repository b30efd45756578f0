"""age identities, whose private keys never become Python objects."""

import os
import threading
from typing import NoReturn, Self

from pixelcrypt import _native
from pixelcrypt._devices import HOST, Device, DeviceLike
from pixelcrypt._errors import DeviceError, naming_os_errors
from pixelcrypt._locations import StrPath, readable_path

_VAULT_SCHEME = "pixelcrypt:"


class Identity:
    """One or more X25519 private keys. Get one from `from_file` or `generate`."""

    _copies: dict[Device, _native.Identity]
    _is_generated: bool
    _lock: threading.Lock
    _recipients: tuple[str, ...]

    def __init__(self, *_: NoReturn) -> None:
        raise TypeError("use Identity.from_file or Identity.generate")

    @classmethod
    def from_file(cls, path: StrPath) -> Self:
        """Reads an age identity file into locked memory. The keys leave the host when a GPU first uses them.

        The string "pixelcrypt:NAME" is an X25519 key in the vault, which stays there.
        """
        if "AGE-SECRET-KEY-" in os.fsdecode(path).upper():
            raise ValueError("give the name of an identity file, not the key itself")
        if os.fsdecode(path).startswith(_VAULT_SCHEME) and b"\0" not in os.fsencode(path):
            return cls._holding(HOST.engine().load_identity(os.fsencode(path)), HOST, is_generated=False)
        with naming_os_errors(path):
            return cls._holding(HOST.engine().load_identity(readable_path(path)), HOST, is_generated=False)

    @classmethod
    def generate(cls, device: DeviceLike = "cuda") -> Self:
        """Makes a key on the device. It cannot be copied or saved, so files for it alone die with it."""
        home = Device.named(device)
        return cls._holding(home.engine().generate_identity(), home, is_generated=True)

    @property
    def recipient(self) -> str:
        """The first public key, as "age1..."."""
        return self._recipients[0]

    @property
    def recipients(self) -> tuple[str, ...]:
        """The public key of each key in the identity."""
        return self._recipients

    def __repr__(self) -> str:
        return f"<pixelcrypt.Identity {self.recipient} on {', '.join(map(str, list(self._copies)))}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("an identity cannot be pickled or copied; call Identity.from_file in each process")

    @classmethod
    def _holding(cls, keys: _native.Identity, device: Device, *, is_generated: bool) -> Self:
        self = cls.__new__(cls)
        self._copies = {device: keys}
        self._is_generated = is_generated
        self._lock = threading.Lock()
        self._recipients = tuple(keys.recipients())
        return self

    def _on(self, device: Device) -> _native.Identity:
        """Once a GPU has the keys, the host has them only while the caller holds the result."""
        with self._lock:
            if device in self._copies:
                return self._copies[device]
            home, keys = next(iter(self._copies.items()))
            if self._is_generated:
                raise DeviceError(f"this identity was generated on {home} and cannot leave it for {device}")
            copy = keys.copy(device.engine())
            if device.is_gpu:
                self._copies[device] = copy
                self._copies.pop(HOST, None)
            return copy
