"""Which of a model's tensors share memory. The host and the GPUs have one address space."""

from collections.abc import Container, Iterator, Mapping

import torch


def tied(state: Mapping[str, torch.Tensor]) -> list[list[str]]:
    """Groups the names that are the same view of the same memory."""
    groups: dict[object, list[str]] = {}
    for name, tensor in state.items():
        view = (tensor.data_ptr(), tensor.dtype, tensor.shape, tensor.stride()) if tensor.data_ptr() else name
        groups.setdefault(view, []).append(name)
    return list(groups.values())


def views(state: Mapping[str, torch.Tensor], owners: Container[str]) -> set[str]:
    """The names whose memory is all within one of the owners. Of owners that have the same memory, one is left out."""
    extents = []
    for name, tensor in state.items():
        if tensor.numel() and tensor.data_ptr():
            last = sum((size - 1) * stride for size, stride in zip(tensor.shape, tensor.stride(), strict=True))
            end = tensor.data_ptr() + (last + 1) * tensor.element_size()
            extents.append((tensor.data_ptr(), end, name in owners and _has_no_gaps(tensor), name))
    found, reach = set(), 0
    for _, end, is_owner, name in sorted(extents, key=lambda extent: (extent[0], -extent[1], not extent[2])):
        if end <= reach:
            found.add(name)
        elif is_owner:
            reach = end
    return found


def overlaps(tensors: Mapping[str, torch.Tensor]) -> Iterator[tuple[str, str]]:
    """Pairs of contiguous tensors that share memory. None do once the second of each pair is copied."""
    end, previous = 0, ""
    for name, tensor in sorted(tensors.items(), key=lambda item: item[1].data_ptr()):
        if tensor.nbytes and tensor.data_ptr() < end:
            yield previous, name
        elif tensor.nbytes:
            end, previous = tensor.data_ptr() + tensor.nbytes, name


def _has_no_gaps(tensor: torch.Tensor) -> bool:
    return tensor.permute(sorted(range(tensor.dim()), key=tensor.stride, reverse=True)).is_contiguous()
