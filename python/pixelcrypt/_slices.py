"""Turns an index, as NumPy's basic indexing has it, into rows of plaintext."""

import itertools
import math
import operator
from collections.abc import Iterator
from types import EllipsisType
from typing import NamedTuple, SupportsIndex, TypeAlias

from pixelcrypt._age import Range, Span
from pixelcrypt._header import BITS, Entry, Layout

AxisIndex: TypeAlias = SupportsIndex | slice | EllipsisType | None
Index: TypeAlias = AxisIndex | tuple[AxisIndex, ...]


class Axis(NamedTuple):
    length: int
    stride: int


class Selection(NamedTuple):
    """Runs of `row_size` bytes, at `offset` plus every combination of steps along the axes."""

    layout: Layout
    offset: int
    row_size: int
    axes: tuple[Axis, ...] = ()

    def ranges(self, is_on_gpu: bool, address: int) -> Iterator[Range]:
        """The ranges that fill a contiguous tensor. The last axis is each range's rows."""
        if not self.axes:
            yield Range(self.offset, Span(is_on_gpu, address, self.row_size))
            return
        *outer, rows = self.axes
        size = rows.length * self.row_size
        starts = itertools.product(*(range(0, axis.length * axis.stride, axis.stride) for axis in outer))
        for count, steps in enumerate(starts):
            memory = Span(is_on_gpu, address + count * size, size)
            yield Range(self.offset + sum(steps), memory, self.row_size, rows.stride)


def select_all(entry: Entry) -> Selection:
    return Selection(entry.layout, entry.offset, entry.layout.size)


def select(entry: Entry, index: Index) -> Selection:
    dtype, shape = entry.layout
    chosen, result_shape = _resolve(index, shape)
    layout = Layout(dtype, result_shape)
    if math.prod(result_shape) == 0:
        return Selection(layout, entry.offset, 0)

    # This works in bits, from the last axis to the first, and joins each axis to the one within it if it can.
    start, stride = 0, BITS[dtype]
    axes = [Axis(stride, 1)]
    for taken, length in zip(reversed(chosen), reversed(shape), strict=True):
        start += taken.start * stride
        if len(taken) > 1 and taken.step * stride == axes[-1].length * axes[-1].stride:
            axes[-1] = Axis(axes[-1].length * len(taken), axes[-1].stride)
        elif len(taken) > 1:
            axes.append(Axis(len(taken), taken.step * stride))
        stride *= length
    row, *outer = axes
    if any(bits % 8 for bits in (start, row.length, *(axis.stride for axis in outer))):
        raise IndexError(f"a slice of {dtype} must consist of whole bytes")
    in_bytes = tuple(Axis(axis.length, axis.stride // 8) for axis in reversed(outer))
    return Selection(layout, entry.offset + start // 8, row.length // 8, in_bytes)


def _resolve(index: Index, shape: tuple[int, ...]) -> tuple[list[range], tuple[int, ...]]:
    """What is taken from each axis, and the shape of the result."""
    parts = list(index) if isinstance(index, tuple) else [index]
    ellipses = [place for place, part in enumerate(parts) if part is ...]
    spare = len(shape) - sum(part is not None and part is not ... for part in parts)
    if spare < 0 or len(ellipses) > 1:
        raise IndexError(f"too many indices for a tensor of {len(shape)} dimensions")
    place = ellipses[0] if ellipses else len(parts)
    parts[place : place + 1] = [slice(None)] * spare

    chosen: list[range] = []
    result: list[int] = []
    for part in parts:
        if part is None:
            result.append(1)
            continue
        length = shape[len(chosen)]
        if isinstance(part, slice):
            chosen.append(range(length)[part])
            if chosen[-1].step < 0:
                raise ValueError("a slice's step must be positive")
            result.append(len(chosen[-1]))
        # A boolean, or an array of one number, would mean something else to the frameworks.
        elif isinstance(part, SupportsIndex) and not isinstance(part, bool) and not getattr(part, "ndim", 0):
            at = operator.index(part)
            if not -length <= at < length:
                raise IndexError(f"index {at} is out of range for axis {len(chosen)}, of size {length}")
            chosen.append(range(at % length, at % length + 1))
        else:
            raise TypeError(f"an index must be an integer, a slice, ... or None, not {type(part).__name__}")
    return chosen, tuple(result)
