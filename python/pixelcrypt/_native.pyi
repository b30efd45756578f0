from collections.abc import Callable, Sequence
from typing import TypeAlias, final

from pixelcrypt._age import DLPackBytes
from pixelcrypt._locations import AgeSource

# Whether it is on the GPU, its address, and its size.
_Span: TypeAlias = tuple[bool, int, int]
# The offset in the plaintext, the memory, and the size and stride of rows.
_Range: TypeAlias = tuple[int, _Span, int, int]

version: str

@final
class Engine:
    @staticmethod
    def open(gpu: int | None) -> Engine: ...
    def load_identity(self, path: bytes, /) -> Identity: ...
    def generate_identity(self) -> Identity: ...

@final
class Identity:
    def copy(self, engine: Engine, /) -> Identity: ...
    def recipients(self) -> list[str]: ...

@final
class AgeFile:
    def __init__(self, identity: Identity, source: AgeSource, /) -> None: ...
    def size(self) -> int: ...
    def read(self, ranges: Sequence[_Range], stream: int, report: Callable[[int], None], /) -> None: ...

def write(
    engine: Engine,
    recipients: Sequence[str],
    parts: Sequence[_Span],
    descriptor: int,
    stream: int,
    report: Callable[[int], None],
    /,
) -> None: ...
def allocate(engine: Engine, gpu: int | None, size: int) -> tuple[DLPackBytes, int]: ...
