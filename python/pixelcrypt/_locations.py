"""Where a file is: at a local path, or at a URL that fsspec reads by ranges."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, runtime_checkable

if TYPE_CHECKING:
    from pixelcrypt._fetching import FileSystem

StrPath: TypeAlias = str | os.PathLike[str]
StorageOptions: TypeAlias = Mapping[str, Any] | None
# A path, or `FileSystem.fetch` for an offset and a size, with the size of the file.
AgeSource: TypeAlias = bytes | tuple[Callable[[int, int], Iterator[bytes | None]], int]


@runtime_checkable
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
    """This refuses a null character, at which the library would cut the path."""
    os.stat(path)
    return os.fsencode(path)


def locate(path: StrPath | Location, storage_options: StorageOptions = None) -> Location:
    if isinstance(path, Location):
        return path
    if not is_url(path):
        # Shards are opened later, when the working folder may be another.
        return _Path(os.path.join(os.getcwd(), path))
    from pixelcrypt._fetching import FileSystem

    return _Url(*FileSystem.of(os.fspath(path), dict(storage_options or {})))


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
    def __init__(self, system: "FileSystem", path: str) -> None:
        self._system = system
        self._path = path
        self._base, mark, query = path.partition("?")
        # An HTTP query may hold a token for the whole folder. Others, such as S3's version, are about one file.
        self._query = mark + query if path.startswith(("http://", "https://")) else ""
        self.name = self._base.rstrip("/").rpartition("/")[2]

    def child(self, name: str) -> Location:
        return _Url(self._system, f"{self._path.removesuffix(self._query).rstrip('/')}/{name}{self._query}")

    def sibling(self, name: str) -> Location:
        folder, slash, _ = self._base.rpartition("/")
        return _Url(self._system, folder + slash + name + self._query)

    def exists(self) -> bool:
        return bool(self._system.call("exists", self._path))

    def read_start(self, limit: int) -> bytes:
        size = min(limit, self._size())
        return bytes(self._system.call("cat_file", self._path, start=0, end=size)) if size else b""

    def age_source(self) -> AgeSource:
        return partial(self._system.fetch, self._path), self._size()

    def _size(self) -> int:
        size = self._system.call("size", self._path)
        if size is None:
            raise OSError(f"the server does not give the size of {self.name}")
        return int(size)
