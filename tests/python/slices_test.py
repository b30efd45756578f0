import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
import safetensors.torch
import torch

import pixelcrypt
from tensors import CHUNK, assert_same, bytes_of, flip, random_tensor


def random_index(source, shape):
    def part(length):
        bounds = [source.choice([None, source.randint(-length - 2, length + 2)]) for _ in range(2)]
        return source.choice(
            [source.randrange(-length, length), slice(None), *[slice(*bounds, source.choice([1, 1, 2, 3, 50]))] * 2]
        )

    parts = [part(length) for length in shape]
    start = source.randint(0, len(parts))
    parts[start : source.randint(start, len(parts))] = [...]
    if source.random() < 0.2:
        parts.insert(source.randint(0, len(parts)), None)
    return tuple(parts)


@pytest.mark.parametrize(
    ("shape", "dtype"), [((300, 1000), torch.bfloat16), ((6, 5, 7, 90), torch.float64), ((9, 1, 20001), torch.uint8)]
)
def test_slices_equal_torchs(age, me, device, path, shape, dtype):
    tensor = random_tensor(shape, dtype)
    age.encrypt(safetensors.torch.save({"before": random_tensor((5,), torch.int64), "t": tensor}), path)
    source = random.Random(2)
    with pixelcrypt.safe_open(path, me, "pt", device) as file:
        for index in [0, -1, slice(1, 4), (), *(random_index(source, shape) for _ in range(120))]:
            assert_same({repr(index): file.get_slice("t")[index]}, {repr(index): tensor[index]}, device)


def test_a_slice_of_more_ranges_than_one_call_takes(age, me, device, path, monkeypatch):
    monkeypatch.setattr("pixelcrypt._age.MAX_RANGES_IN_A_CALL", 4)
    tensor = random_tensor((21, 9, 9))
    with pixelcrypt.safe_open(age.encrypt(safetensors.torch.save({"t": tensor}), path), me, "pt", device) as file:
        assert bytes_of(file.get_slice("t")[::2, 1:5, 2:7]) == bytes_of(tensor[::2, 1:5, 2:7])


def test_a_slice_reads_only_its_own_chunks(age, me, device, path):
    tensor = random_tensor((4, 8 * CHUNK), torch.uint8)
    age.encrypt(safetensors.torch.save({"t": tensor}), path)
    flip(path, 14 * CHUNK + CHUNK // 2)  # This is late in the second row.
    with pixelcrypt.safe_open(path, me, "pt", device) as file:
        part = file.get_slice("t")
        for index in [slice(2, 4), slice(0, 4, 2), (..., slice(0, 4 * CHUNK))]:
            assert_same({"t": part[index]}, {"t": tensor[index]}, device)
        with pytest.raises(pixelcrypt.AuthenticationError):
            part[:, 4 * CHUNK :]


@pytest.mark.slow
def test_each_distributed_rank_reads_only_its_own_part(age, device, path):
    tensor = random_tensor((64, 2 * CHUNK), torch.uint8)
    age.encrypt(safetensors.torch.save({"t": tensor}), path)
    child = [sys.executable, Path(__file__).with_name("rank_child.py")]
    environment = {**os.environ, "GLOO_SOCKET_IFNAME": "lo"}
    ranks = [
        subprocess.Popen([*child, str(rank), path, age.key_file, device], env=environment, stdout=subprocess.PIPE)
        for rank in range(2)
    ]
    try:
        for rank, process in enumerate(ranks):
            bytes_read = int(process.communicate(timeout=120)[0].split()[-1])
            assert process.returncode == 0
            assert 0 < bytes_read - tensor.numel() // 2 < 2 * CHUNK
            assert_same(torch.load(f"{path}.{rank}"), {"rows": tensor, "columns": tensor}, "cpu")
    finally:
        for process in ranks:
            process.kill()


def test_four_bit_slices_count_values_and_need_whole_bytes(age, me, device, path):
    pairs = random_tensor((6, 8), torch.uint8)
    age.encrypt(safetensors.torch.save({"t": pairs.view(torch.float4_e2m1fn_x2)}), path)
    with pixelcrypt.safe_open(path, me, "pt", device) as file:
        part = file.get_slice("t")[1:5, 2:10]
        assert (part.dtype, part.shape) == (torch.float4_e2m1fn_x2, (4, 4))
        assert bytes_of(part.view(torch.uint8)) == bytes_of(pairs[1:5, 1:5])
        for index in [slice(1, 3), slice(0, 3), slice(0, 4, 2), 0]:
            with pytest.raises(IndexError, match="whole bytes"):
                file.get_slice("t")[:, index]


@pytest.mark.host
@pytest.mark.parametrize(
    ("index", "error", "text"),
    [
        (4, IndexError, "out of range"),
        ((0, -6), IndexError, "out of range"),
        ((0, 0, 0), IndexError, "too many"),
        ((..., ...), IndexError, "too many"),
        (slice(None, None, -1), ValueError, "positive"),
        (slice(None, None, 0), ValueError, "zero"),
        (True, TypeError, "not bool"),
        ([0], TypeError, "not list"),
        (torch.tensor([0]), TypeError, "not Tensor"),
    ],
)
def test_a_bad_index_is_refused(age, me, path, index, error, text):
    age.encrypt(safetensors.torch.save({"t": torch.ones(4, 5)}), path)
    with pixelcrypt.safe_open(path, me, "np") as file, pytest.raises(error, match=text):
        file.get_slice("t")[index]
