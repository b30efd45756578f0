"""The safetensors header: its size in 8 bytes, and then JSON that says where each tensor is.

Anyone who has the public key can write one, so all of it is checked before a tensor is allocated.
"""

import json
import math
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, NoReturn

from pixelcrypt._errors import FormatError

# These bound the memory. One wide character makes Python keep a text in 4 bytes a character, and each name or value
# becomes an object. A tensor has about twelve.
MAX_JSON_SIZE = 32_000_000
MAX_JSON_VALUES = 2_400_000
MAX_DIMENSIONS = 64
METADATA = "__metadata__"

BITS = {
    "F4": 4,
    **dict.fromkeys(["F6_E2M3", "F6_E3M2"], 6),
    **dict.fromkeys(["BOOL", "U8", "I8", "F8_E5M2", "F8_E4M3", "F8_E8M0", "F8_E4M3FNUZ", "F8_E5M2FNUZ"], 8),
    **dict.fromkeys(["U16", "I16", "F16", "BF16"], 16),
    **dict.fromkeys(["U32", "I32", "F32"], 32),
    **dict.fromkeys(["U64", "I64", "F64", "C64"], 64),
}


class Layout(NamedTuple):
    dtype: str
    shape: tuple[int, ...]

    @property
    def size(self) -> int:
        return math.prod(self.shape) * BITS[self.dtype] // 8

    @property
    def stored_shape(self) -> tuple[int, ...]:
        """The shape, but a type of under 8 bits is counted in bytes, and is flat unless its rows are whole bytes."""
        bits = BITS[self.dtype]
        if bits >= 8:
            return self.shape
        return (self.size,) if self.shape[-1] * bits % 8 else (*self.shape[:-1], self.shape[-1] * bits // 8)


class Entry(NamedTuple):
    layout: Layout
    # From the start of the plaintext.
    offset: int


class Header(NamedTuple):
    # In the order of their offsets.
    entries: dict[str, Entry]
    metadata: dict[str, str] | None


def quoted(name: str) -> str:
    """A name from a file, made fit for a message."""
    return repr(name[:200])


def parse_object(text: bytes | bytearray, what: str) -> dict[str, Any]:
    """Parses a JSON object of bounded size, in which no name is repeated."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = dict(pairs)
        if len(members) < len(pairs):
            raise FormatError(f"{what} repeats a name")
        return members

    def refuse_constant(_: str) -> NoReturn:
        raise ValueError

    if len(text) > MAX_JSON_SIZE or sum(text.count(mark) for mark in b",:[{") > MAX_JSON_VALUES:
        raise FormatError(f"{what} has over {MAX_JSON_SIZE:,} bytes or {MAX_JSON_VALUES:,} names and values")
    try:
        value = json.loads(text.decode(), object_pairs_hook=without_repeats, parse_constant=refuse_constant)
    except (ValueError, RecursionError):
        value = None
    # This is outside the handler, whose exception holds the text.
    if not isinstance(value, dict):
        raise FormatError(f"{what} is not a JSON object in UTF-8")
    return value


def read_header(read: Callable[[int, int], bytes | bytearray], file_size: int) -> Header:
    """`read` takes an offset and a size. It is asked for nothing past the header."""
    size = int.from_bytes(read(0, 8), "little") if file_size >= 8 else 0
    if not 2 <= size <= file_size - 8:
        raise FormatError("the plaintext is not safetensors: the header's size is too small or too large")
    if size > MAX_JSON_SIZE:
        raise FormatError(f"the safetensors header has over {MAX_JSON_SIZE:,} bytes")
    members = parse_object(read(8, size), "the safetensors header")

    metadata = members.pop(METADATA, None)
    if metadata is not None and not is_text_map(metadata):
        raise FormatError("the safetensors metadata must map strings to strings")

    placed = [(name, _parse_entry(name, member, 8 + size)) for name, member in members.items()]
    placed.sort(key=lambda item: (item[1].offset, item[1].layout.size))
    end = 8 + size
    for name, entry in placed:
        if entry.offset != end:
            raise FormatError(f"the tensor {quoted(name)} overlaps another, or leaves a gap")
        end += entry.layout.size
    if end != file_size:
        raise FormatError(f"the tensors end at byte {end}, but the plaintext has {file_size}")
    return Header(dict(placed), metadata)


def encode_header(layouts: Mapping[str, Layout], metadata: Mapping[str, str] | None) -> bytearray:
    """The header for tensors that follow it in this order."""
    members: dict[str, Any] = {}
    if metadata is not None:
        members[METADATA] = dict(metadata)
        if not is_text_map(members[METADATA]):
            raise TypeError("the metadata must map strings to strings")
    end = 0
    for name, layout in layouts.items():
        if not _is_text(name) or name == METADATA:
            raise ValueError(f"a tensor cannot be named {name!r}")
        members[name] = {"dtype": layout.dtype, "shape": layout.shape, "data_offsets": [end, end + layout.size]}
        end += layout.size
    text = json.dumps(members, ensure_ascii=False, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    header = bytearray(len(text).to_bytes(8, "little") + text)
    # Nothing is saved that could not be loaded.
    read_header(lambda offset, size: header[offset : offset + size], len(header) + end)
    return header


def is_text_map(value: object) -> bool:
    return isinstance(value, dict) and all(_is_text(key) and _is_text(item) for key, item in value.items())


def _is_text(value: object) -> bool:
    """JSON can spell half of a surrogate pair, which is not Unicode."""
    return isinstance(value, str) and (value.isascii() or not re.search(r"[\ud800-\udfff]", value))


def _are_counts(values: list[Any]) -> bool:
    return all(type(value) is int and 0 <= value < 1 << 63 for value in values)


def _parse_entry(name: str, member: object, data_start: int) -> Entry:
    def refuse(problem: str) -> NoReturn:
        raise FormatError(f"the tensor {quoted(name)} {problem}")

    if not _is_text(name) or not isinstance(member, dict):
        refuse("is malformed")
    dtype, shape, offsets = member.get("dtype"), member.get("shape"), member.get("data_offsets")
    if not isinstance(dtype, str) or dtype not in BITS:
        refuse(f"has the unknown dtype {quoted(dtype)}" if isinstance(dtype, str) else "has no dtype")
    if not isinstance(shape, list) or len(shape) > MAX_DIMENSIONS or not _are_counts(shape):
        refuse(f"needs a shape of at most {MAX_DIMENSIONS} whole numbers")
    if not isinstance(offsets, list) or len(offsets) != 2 or not _are_counts(offsets):
        refuse("needs two whole numbers as its data_offsets")
    # An empty tensor has strides too.
    if math.prod(filter(None, shape)) * BITS[dtype] >= 1 << 63:
        refuse("has a shape that is too large")
    if math.prod(shape) * BITS[dtype] != (offsets[1] - offsets[0]) * 8:
        refuse("has a shape and dtype that do not fit its data_offsets")
    return Entry(Layout(dtype, tuple(shape)), data_start + offsets[0])
