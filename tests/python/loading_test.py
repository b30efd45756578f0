import concurrent.futures
import gc
import json
import random

import ml_dtypes
import numpy as np
import pytest
import safetensors.numpy
import safetensors.torch
import torch

import pixelcrypt
from tensors import CHUNK, assert_same, bytes_of, every_dtype, flip, random_tensor, with_header


@pytest.mark.parametrize("options", [[], ["--armor"]])
def test_every_dtype_from_safetensors_and_age(age, me, device, path, options):
    tensors = every_dtype()
    age.encrypt(safetensors.torch.save(tensors), path, *options)
    assert_same(pixelcrypt.torch.load_file(path, me, device), tensors, device)


def test_safe_open_answers_as_safetensors_does(age, me, device, path, tmp_path):
    plain = tmp_path / "plain"
    tensors = every_dtype()
    del tensors["empty"]  # It has no place of its own in the order of offsets.
    safetensors.torch.save_file(tensors, plain, {"format": "pt", "\u00e9": "\n"})
    age.encrypt(plain.read_bytes(), path)
    with safetensors.safe_open(plain, "pt") as theirs, pixelcrypt.safe_open(path, me, "pt", device) as ours:
        assert (ours.keys(), ours.offset_keys(), ours.metadata()) == (
            theirs.keys(),
            theirs.offset_keys(),
            theirs.metadata(),
        )
        for name in tensors:
            assert ours.get_slice(name).get_shape() == theirs.get_slice(name).get_shape()
            assert ours.get_slice(name).get_dtype() == theirs.get_slice(name).get_dtype()
            assert_same({name: ours.get_tensor(name)}, {name: theirs.get_tensor(name)}, device)
        with pytest.raises(KeyError, match="absent"):
            ours.get_tensor("absent")
        part = ours.get_slice("scalar")
    for use in (lambda: part[...], lambda: ours.get_tensor("scalar")):
        with pytest.raises(ValueError, match="closed"):
            use()


def test_numpy_is_on_the_host_whatever_else_the_identity_does(age, me, device, path):
    tensors = every_dtype()
    age.encrypt(safetensors.torch.save(tensors), path)
    pixelcrypt.torch.load_file(path, me, device)
    arrays = pixelcrypt.numpy.load_file(path, me)
    for name, tensor in tensors.items():
        dtype = str(tensor.dtype).removeprefix("torch.").replace("float4_e2m1fn_x2", "uint8")
        assert (arrays[name].dtype.name, arrays[name].shape) == (dtype, tensor.shape)
        assert arrays[name].tobytes() == bytes_of(tensor)
    assert arrays["torch.bfloat16"].dtype == ml_dtypes.bfloat16
    with pytest.raises(ValueError, match="on the host"):
        pixelcrypt.safe_open(path, me, "np", "cuda")


def test_six_bit_types_come_as_their_packed_bytes(age, me, device, path):
    header = {
        "rows": {"dtype": "F6_E2M3", "shape": [2, 4], "data_offsets": [0, 6]},
        "flat": {"dtype": "F6_E3M2", "shape": [4, 3], "data_offsets": [6, 15]},
    }
    plaintext = with_header(header, bytes(range(15)))
    assert len(safetensors.deserialize(plaintext)) == 2
    loaded = pixelcrypt.torch.load_file(age.encrypt(plaintext, path), me, device)
    data = torch.arange(15, dtype=torch.uint8)
    assert_same(loaded, {"rows": data[:6].reshape(2, 3), "flat": data[6:]}, device)


def test_a_file_with_no_tensors(age, me, device, path):
    assert pixelcrypt.torch.load_file(age.encrypt(safetensors.numpy.save({}), path), me, device) == {}


def test_read_gives_any_range_as_dlpack(age, me, device, path):
    data = random.Random(1).randbytes(5 * CHUNK + 7)
    age.encrypt(data, path)
    for offset, size in [(0, None), (CHUNK - 1, 2), (3, 3 * CHUNK), (5 * CHUNK, None), (len(data), 0)]:
        array = pixelcrypt.read(path, me, offset, size, device=device)
        assert array.__dlpack_device__() == (2 if device == "cuda" else 1, 0)
        tensor = torch.from_dlpack(array)
        del array
        assert (tensor.device.type, tensor.dtype) == (device, torch.uint8)
        assert bytes_of(tensor) == data[offset:][:size]
    assert np.from_dlpack(pixelcrypt.read(path, me, 9, 4, device="cpu")).tobytes() == data[9:13]
    for offset, size in [(-1, 1), (0, -1), (len(data), 1), (len(data) + 1, None), (0, 1 << 70)]:
        with pytest.raises(ValueError, match="not a part of"):
            pixelcrypt.read(path, me, offset, size, device=device)


def test_each_fault_has_its_exception(age, stranger, me, device, path):
    def load():
        pixelcrypt.torch.load_file(path, me, device)

    plaintext = safetensors.torch.save({"a": random_tensor((CHUNK,))})
    with pytest.raises(FileNotFoundError):
        load()
    path.write_bytes(plaintext)
    with pytest.raises(pixelcrypt.FormatError, match=f"{path.name}.* age"):
        load()
    stranger.encrypt(plaintext, path)
    with pytest.raises(pixelcrypt.WrongKeyError, match=path.name):
        load()
    age.encrypt(b"a letter, and no model", path)
    with pytest.raises(pixelcrypt.FormatError, match="not safetensors"):
        load()
    flip(age.encrypt(plaintext, path), 2 * CHUNK)
    with pytest.raises(pixelcrypt.AuthenticationError, match=path.name):
        load()
    path.write_bytes(age.encrypt(plaintext, path).read_bytes()[:-1])
    with pytest.raises(pixelcrypt.AuthenticationError):
        pixelcrypt.safe_open(path, me, "pt", device)


def test_a_missing_gpu_is_never_replaced_by_the_host(age, me, path):
    age.encrypt(safetensors.torch.save({"a": torch.ones(1)}), path)
    absent = [{"device": "cuda:99"}, {"device": 99}] + ([] if torch.cuda.is_available() else [{}])
    for options in absent:
        for call in (pixelcrypt.torch.load_file, pixelcrypt.safe_open, pixelcrypt.read):
            with pytest.raises(pixelcrypt.DeviceError, match="cuda"):
                call(path, me, **options)
    with pytest.raises(ValueError, match="'cpu', 'cuda' or 'cuda:N'"):
        pixelcrypt.torch.load_file(path, me, "mps")


def test_threads_share_a_file(age, me, device, path):
    tensors = {f"t{seed}": random_tensor((CHUNK + seed,), seed=seed) for seed in range(16)}
    age.encrypt(safetensors.torch.save(tensors), path)
    with pixelcrypt.safe_open(path, me, "pt", device) as file, concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert_same(dict(zip(tensors, pool.map(file.get_tensor, tensors), strict=True)), tensors, device)


@pytest.mark.gpu
def test_a_load_follows_the_current_stream_and_uses_torchs_memory(age, me, path):
    tensors = {f"t{seed}": random_tensor((1 << 20,), seed=seed) for seed in range(4)}
    age.encrypt(safetensors.torch.save(tensors), path)
    pixelcrypt.torch.load_file(path, me)
    for stream in (torch.cuda.default_stream(), torch.cuda.Stream()):
        gc.collect()
        torch.cuda.empty_cache()
        before = torch.cuda.memory_allocated()
        with torch.cuda.stream(stream):
            # The load is given this memory while the stream has yet to clear it.
            earlier = torch.empty(32 << 20, dtype=torch.uint8, device="cuda").zero_()
            start = earlier.data_ptr()
            torch.cuda._sleep(400_000_000)
            earlier.zero_()
            del earlier
            loaded = pixelcrypt.torch.load_file(path, me)
        torch.cuda.synchronize()
        assert any(0 <= tensor.data_ptr() - start < 32 << 20 for tensor in loaded.values())
        assert torch.cuda.memory_allocated() - before >= 16 << 20
        assert_same(loaded, tensors, "cuda")
        del loaded


def write_index(folder, weight_map):
    index = folder / "model.safetensors.index.json"
    index.write_text(json.dumps({"metadata": {}, "weight_map": weight_map}), encoding="utf-8-sig")
    return index


def test_an_index_opens_only_the_shards_that_are_needed(age, me, device, tmp_path):
    tensors = {name: random_tensor((50, 3), seed=seed) for seed, name in enumerate("abc")}
    age.encrypt(
        safetensors.torch.save({name: tensors[name] for name in "ac"}, {"k": "v"}), tmp_path / "1.safetensors.age"
    )
    second = age.encrypt(safetensors.torch.save({"b": tensors["b"]}), tmp_path / "2.safetensors.age")
    index = write_index(tmp_path, {"a": "1.safetensors", "b": "2.safetensors.age", "c": "1.safetensors"})
    assert_same(pixelcrypt.torch.load_file(index, me, device), tensors, device)

    second.unlink()
    with pixelcrypt.safe_open(index, me, "pt", device) as file:
        assert (file.keys(), file.metadata()) == (["a", "b", "c"], {"k": "v"})
        assert bytes_of(file.get_slice("c")[10:20]) == bytes_of(tensors["c"][10:20])
        with pytest.raises(FileNotFoundError, match=second.name):
            file.get_tensor("b")
    with pytest.raises(pixelcrypt.FormatError, match="lacks the tensor 'b'"):
        pixelcrypt.torch.load_file(write_index(tmp_path, {"b": "1.safetensors"}), me, device)


@pytest.mark.host
@pytest.mark.parametrize("weight_map", [{"a": "../x"}, {"a": "/x"}, {"a": "..%2fx"}, {"a": "\0"}, {"a": 1}, {}, ["x"]])
def test_a_malformed_index_is_refused(me, tmp_path, weight_map):
    with pytest.raises(pixelcrypt.FormatError, match=r"index\.json"):
        pixelcrypt.numpy.load_file(write_index(tmp_path, weight_map), me)
