"""Where a file is: at a local path, or at a URL that fsspec reads by ranges."""

import os
import re
from collections.abc import Callable, Mapping
from typing import Any, Protocol, TypeAlias

StrPath: TypeAlias = str | os.PathLike[str]
StorageOptions: TypeAlias = Mapping[str, Any] | None
# A path, or a function from an offset and a size to bytes, with the size of the file.
AgeSource: TypeAlias = bytes | tuple[Callable[[int, int], bytes], int]


class Location(Protocol):
    @property
    def name(self) -> str:
        """The last part of the path. The rest of a URL may hold credentials, so messages leave it out."""

    def child(self, name: str) -> "Location": ...
    def sibling(self, name: str) -> "Location": ...
    def exists(self) -> bool: ...
    def read_start(self, limit: int) -> bytes: ...
    def age_source(self) -> AgeSource: ...


def is_url(path: StrPath) -> bool:
    return re.match(r"(\w+::)*[A-Za-z][\w+.-]*://", os.fspath(path)) is not None


def readable_path(path: StrPath) -> bytes:
    """The library's errors have no errno, so this raises FileNotFoundError and its kin first."""
    os.stat(path)
    return os.fsencode(path)


def locate(path: StrPath, storage_options: StorageOptions = None) -> Location:
    if not is_url(path):
        # Shards are opened later, when the working folder may be another.
        return _Path(os.path.join(os.getcwd(), path))
    import fsspec

    return _Url(*fsspec.core.url_to_fs(os.fspath(path), **(storage_options or {})))


class _Path:
    def __init__(self, path: str) -> None:
        self._path = path
        self.name = os.path.basename(path)

    def child(self, name: str) -> Location:
        return _Path(os.path.join(self._path, name))

    def sibling(self, name: str) -> Location:
        return _Path(os.path.dirname(self._path)).child(name)

    def exists(self) -> bool:
        return os.path.exists(self._path)

    def read_start(self, limit: int) -> bytes:
        with open(self._path, "rb") as file:
            return file.read(limit)

    def age_source(self) -> AgeSource:
        return readable_path(self._path)


class _Url:
    def __init__(self, system: Any, path: str) -> None:  # noqa: ANN401
        self._system = system
        self._path = path
        self.name = path.partition("?")[0].rpartition("/")[2]

    def child(self, name: str) -> Location:
        return _Url(self._system, f"{self._path.rstrip('/')}/{name}")

    def sibling(self, name: str) -> Location:
        folder, slash, _ = self._path.partition("?")[0].rpartition("/")
        return _Url(self._system, folder + slash + name)

    def exists(self) -> bool:
        return bool(self._system.exists(self._path))

    def read_start(self, limit: int) -> bytes:
        return self._read(0, min(limit, self._size()))

    def age_source(self) -> AgeSource:
        return self._read, self._size()

    def _size(self) -> int:
        size = self._system.size(self._path)
        if size is None:
            raise OSError(f"the server does not give the size of {self.name}")
        return int(size)

    def _read(self, offset: int, size: int) -> bytes:
        return bytes(self._system.cat_file(self._path, start=offset, end=offset + size)) if size else b""
