"""Lazy access to the tensors of a file, or of the shards that an index names."""

import importlib
import itertools
import threading
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Generic, Literal, NamedTuple, Protocol, Self, TypeVar, overload

from pixelcrypt._age import AgeReader
from pixelcrypt._devices import Device, DeviceLike
from pixelcrypt._errors import FormatError
from pixelcrypt._header import Entry, Header, Layout, quoted, read_header
from pixelcrypt._identity import Identity
from pixelcrypt._index import read_index
from pixelcrypt._locations import Location, StorageOptions, StrPath, locate
from pixelcrypt._progress import Progress
from pixelcrypt._slices import Index, Selection, select, select_all

if TYPE_CHECKING:
    import torch
    from numpy.typing import NDArray

T = TypeVar("T")

FRAMEWORKS = {"pt": "torch", "torch": "torch", "pytorch": "torch", "np": "numpy", "numpy": "numpy"}


class Allocator(Protocol[T]):
    """What loading needs of a framework. Each framework's module has one, as `_Allocator`."""

    device: Device

    def allocate(self, layouts: Sequence[Layout]) -> list[tuple[T, int]]:
        """Contiguous tensors, each with its address."""

    def stream(self) -> int:
        """The cudaStream_t on which that memory may be used now, or 0 on the host."""


class _Shard(NamedTuple):
    file: AgeReader
    header: Header

    def load(self, selections: Sequence[Selection], allocator: Allocator[T], progress: Progress) -> list[T]:
        tensors = allocator.allocate([selection.layout for selection in selections])
        ranges = (
            selection.ranges(allocator.device.is_gpu, address)
            for selection, (_, address) in zip(selections, tensors, strict=True)
        )
        self.file.read(itertools.chain.from_iterable(ranges), progress, allocator.stream())
        return [tensor for tensor, _ in tensors]


class TensorSlice(Generic[T]):
    """A tensor that has not been read. Indexing it reads only the chunks that the result needs."""

    def __init__(self, shard: _Shard, entry: Entry, allocator: Allocator[T]) -> None:
        self._shard = shard
        self._entry = entry
        self._allocator = allocator

    def get_shape(self) -> list[int]:
        return list(self._entry.layout.shape)

    def get_dtype(self) -> str:
        """The format's name for it, such as "BF16"."""
        return self._entry.layout.dtype

    def __getitem__(self, index: Index) -> T:
        selection = select(self._entry, index)
        with Progress("Decrypting", selection.layout.size) as progress:
            return self._shard.load([selection], self._allocator, progress)[0]


class safe_open(Generic[T]):
    """Opens an encrypted safetensors file, or the index of several, at a path or an fsspec URL.

    The framework is "pt", whose device is "cuda" unless another is named, or "np", which is on the host. A
    shard is opened when it is first needed. Any thread may read.
    """

    @overload
    def __init__(
        self: "safe_open[torch.Tensor]",
        filename: StrPath | Location,
        identity: Identity,
        framework: Literal["pt", "torch", "pytorch"] = "pt",
        device: "DeviceLike | None" = None,
        *,
        storage_options: StorageOptions = None,
    ) -> None: ...

    @overload
    def __init__(
        self: "safe_open[NDArray[Any]]",
        filename: StrPath | Location,
        identity: Identity,
        framework: Literal["np", "numpy"],
        device: Literal["cpu"] | None = None,
        *,
        storage_options: StorageOptions = None,
    ) -> None: ...

    def __init__(
        self,
        filename: StrPath | Location,
        identity: Identity,
        framework: str = "pt",
        device: "DeviceLike | None" = None,
        *,
        storage_options: StorageOptions = None,
    ) -> None:
        if framework not in FRAMEWORKS:
            raise ValueError(f"the framework must be 'pt' or 'np', not {framework!r}")
        self._allocator: Allocator[T] = importlib.import_module(f"pixelcrypt.{FRAMEWORKS[framework]}")._Allocator(
            device
        )
        self._identity = identity
        self._is_closed = False
        self._lock = threading.Lock()
        self._shards: dict[Location, _Shard] = {}
        self._first = location = locate(filename, storage_options)
        self._places: dict[str, Location] = {}
        if location.name.endswith(".json"):
            self._places = read_index(location)
            self._first = next(iter(self._places.values()))
        else:
            self._places = dict.fromkeys(self._open(location).header.entries, location)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Wipes the files' keys. Tensors stay valid, and slices do not."""
        with self._lock:
            self._is_closed = True
            while self._shards:
                self._shards.popitem()[1].file.close()

    def keys(self) -> list[str]:
        return sorted(self._places)

    def offset_keys(self) -> list[str]:
        """The names in the order of their data."""
        return [name for names in self._by_shard().values() for name in names]

    def metadata(self) -> dict[str, str] | None:
        """The file's metadata, or the first shard's."""
        metadata = self._open(self._first).header.metadata
        return None if metadata is None else dict(metadata)

    def get_slice(self, name: str) -> TensorSlice[T]:
        return TensorSlice(self._open(self._places[name]), self._entry(name), self._allocator)

    def get_tensor(self, name: str) -> T:
        return self.get_tensors([name])[name]

    def get_tensors(self, names: Iterable[str] | None = None) -> dict[str, T]:
        """Reads the named tensors, or all of them, in one pass over each shard. This is the fast way."""
        tensors: dict[str, T] = {}
        groups = self._by_shard(names)
        total = sum(self._entry(name).layout.size for held in groups.values() for name in held)
        with Progress("Decrypting", total) as progress:
            for location, held in groups.items():
                selections = [select_all(self._entry(name)) for name in held]
                loaded = self._open(location).load(selections, self._allocator, progress)
                tensors.update(zip(held, loaded, strict=True))
        return tensors

    def _by_shard(self, names: Iterable[str] | None = None) -> dict[Location, list[str]]:
        """This opens and checks every shard that the names need."""
        groups: dict[Location, list[str]] = {}
        for name in self._places if names is None else dict.fromkeys(names):
            groups.setdefault(self._places[name], []).append(name)
        for held in groups.values():
            held.sort(key=lambda name: self._entry(name).offset)
        return groups

    def _entry(self, name: str) -> Entry:
        location = self._places[name]
        entry = self._open(location).header.entries.get(name)
        if entry is None:
            raise FormatError(f"{location.name} lacks the tensor {quoted(name)}, which the index says that it has")
        return entry

    def _open(self, location: Location) -> _Shard:
        with self._lock:
            if self._is_closed:
                raise ValueError("the file is closed")
            if location not in self._shards:
                file = AgeReader(location, self._identity, self._allocator.device)
                try:
                    with file.naming_errors():
                        header = read_header(file.read_to_host, file.size)
                    self._shards[location] = _Shard(file, self._needed_part(header, location))
                except BaseException:
                    file.close()
                    raise
            return self._shards[location]

    def _needed_part(self, header: Header, location: Location) -> Header:
        """What nothing can ask for is dropped, or it would add up over the shards."""
        if not self._places:
            return header
        entries = {name: entry for name, entry in header.entries.items() if self._places.get(name) is location}
        return Header(entries, header.metadata if location is self._first else None)
