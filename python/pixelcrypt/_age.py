"""Reading ranges of an age file's plaintext."""

import contextlib
import ctypes
import itertools
import operator
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Protocol

from pixelcrypt import _native
from pixelcrypt._devices import Device, DeviceLike
from pixelcrypt._errors import Error, naming_os_errors
from pixelcrypt._identity import Identity
from pixelcrypt._locations import Location, StorageOptions, StrPath, locate
from pixelcrypt._progress import Progress

# A slice with steps on several axes can have millions of ranges, which must not all be in memory at once.
MAX_RANGES_IN_A_CALL = 1 << 17


class Span(NamedTuple):
    """Memory that the caller keeps alive."""

    is_on_gpu: bool
    address: int
    size: int

    @classmethod
    def of(cls, data: bytearray) -> "Span":
        return cls(False, ctypes.addressof(ctypes.c_char.from_buffer(data)) if data else 0, len(data))


class Range(NamedTuple):
    """Plaintext that fills `memory`. With a `row_size`, it is rows that start `row_stride` apart."""

    offset: int
    memory: Span
    row_size: int = 0
    row_stride: int = 0


class DLPackBytes(Protocol):
    """A one-dimensional array of uint8, for any library's `from_dlpack`."""

    def __dlpack__(self, **options: Any) -> Any: ...  # noqa: ANN401
    def __dlpack_device__(self) -> tuple[int, int]: ...


class AgeReader:
    """An age file that is open on a device. Its key is wiped when the last read after `close` ends."""

    def __init__(self, location: Location, identity: Identity, device: Device) -> None:
        if not isinstance(identity, Identity):
            raise TypeError(f"the identity must be a pixelcrypt.Identity, not {type(identity).__name__}")
        self._name = location.name
        source = location.age_source()
        self._path = source if isinstance(source, bytes) else None
        with self.naming_errors():
            # The keys are given no name, or a traceback would keep a passing copy of them on the host.
            self._open: _native.AgeFile | None = _native.AgeFile(identity._on(device), source)
        self.size = self._file().size()

    def close(self) -> None:
        self._open = None

    @contextlib.contextmanager
    def naming_errors(self) -> Iterator[None]:
        """A checkpoint has many files, so an error says which one it is about."""
        try:
            with naming_os_errors(self._path) if self._path else contextlib.nullcontext():
                yield
        except Error as error:
            if self._name not in str(error):
                error.args = (f"{self._name}: {error}",)
            raise

    def read(self, ranges: Iterable[Range], progress: Progress, stream: int = 0) -> None:
        """Returns once the memory is filled. `stream` is a cudaStream_t or 0."""
        rest = iter(ranges)
        with self.naming_errors():
            while batch := list(itertools.islice(rest, MAX_RANGES_IN_A_CALL)):
                self._file().read(batch, stream, progress.report)
                progress.earlier += sum(each.memory.size for each in batch)

    def read_to_host(self, offset: int, size: int) -> bytearray:
        data = bytearray(size)
        with Progress("Decrypting", size) as progress:
            self.read([Range(offset, Span.of(data))], progress)
        return data

    def _file(self) -> _native.AgeFile:
        if (file := self._open) is None:
            raise ValueError("the file is closed")
        return file


def read(
    path: StrPath,
    identity: Identity,
    offset: int = 0,
    size: int | None = None,
    *,
    device: DeviceLike = "cuda",
    storage_options: StorageOptions = None,
) -> DLPackBytes:
    """Decrypts `size` bytes at `offset` of any age file, or all from there on, into new memory on the device."""
    target = Device.named(device)
    with contextlib.closing(AgeReader(locate(path, storage_options), identity, target)) as file:
        offset = operator.index(offset)
        size = file.size - offset if size is None else operator.index(size)
        if not 0 <= offset <= offset + size <= file.size:
            raise ValueError(f"bytes {offset} to {offset + size} are not a part of a plaintext of {file.size}")
        array, address = _native.allocate(target.engine(), target.gpu, size)
        with Progress("Decrypting", size) as progress:
            file.read([Range(offset, Span(target.is_gpu, address, size))], progress)
        return array
