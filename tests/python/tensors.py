"""Random tensors, and comparing them bit for bit."""

import json
import math

import torch

CHUNK = 65536
DTYPES = [
    getattr(torch, name)
    for name in """bool uint8 int8 uint16 int16 uint32 int32 uint64 int64 float16 bfloat16 float32 float64 complex64
    float8_e4m3fn float8_e4m3fnuz float8_e5m2 float8_e5m2fnuz float8_e8m0fnu float4_e2m1fn_x2""".split()
]


def random_tensor(shape, dtype=torch.float32, seed=0):
    """Every bit pattern occurs, NaNs too."""
    size = math.prod(shape) * dtype.itemsize
    generator = torch.Generator().manual_seed(seed)
    data = torch.randint(2 if dtype == torch.bool else 256, (size,), dtype=torch.uint8, generator=generator)
    return data.view(dtype).reshape(shape) if size else torch.empty(shape, dtype=dtype)


def every_dtype():
    """The sizes are odd, so that tensors start anywhere in a chunk, and cross its end."""
    tensors = {str(dtype): random_tensor((37, 301), dtype, seed) for seed, dtype in enumerate(DTYPES)}
    return tensors | {
        "scalar": random_tensor((), torch.float64),
        "empty": random_tensor((3, 0, 2)),
        'odd "name"\n\u00e9\U0001f511': random_tensor((5,), torch.int8),
    }


def bytes_of(tensor):
    if tensor.numel() == 0:
        return b""
    return (
        tensor.detach()
        .cpu()
        .reshape(-1)
        .clone(memory_format=torch.contiguous_format)
        .view(torch.uint8)
        .numpy()
        .tobytes()
    )


def assert_same(found, expected, device):
    assert sorted(found) == sorted(expected)
    for name, tensor in expected.items():
        assert (found[name].device.type, found[name].dtype, found[name].shape) == (
            device,
            tensor.dtype,
            tensor.shape,
        ), name
        assert found[name].is_contiguous()
        is_equal = bytes_of(found[name]) == bytes_of(tensor)
        assert is_equal, name


def with_header(header, data=b""):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data


def flip(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 1
    path.write_bytes(data)
