import errno
import os
import resource
import signal

import ml_dtypes
import numpy as np
import pytest
import safetensors.numpy
import safetensors.torch
import torch

import pixelcrypt
from tensors import assert_same, every_dtype, random_tensor


def opened_by_the_oracles(age, path):
    plain = path.with_suffix("")
    plain.write_bytes(age.decrypt(path))
    return plain


def test_every_dtype_opens_with_age_and_safetensors(age, stranger, device, path):
    tensors = every_dtype()
    placed = {name: tensor if name == "torch.int16" else tensor.to(device) for name, tensor in tensors.items()}
    pixelcrypt.torch.save_file(placed, path, [age.recipient, stranger.recipient], {"step": "\u00e9\n"})
    assert stranger.decrypt(path) == age.decrypt(path)
    with safetensors.safe_open(opened_by_the_oracles(age, path), "pt") as file:
        assert file.metadata() == {"step": "\u00e9\n"}
        assert_same(file.get_tensors(), tensors, "cpu")


def test_values_are_saved_and_not_only_bytes(age, device, path):
    whole = torch.arange(12, device=device) * (1 + 2j)
    tensors = {
        "conjugate": whole[:6].conj(),
        "neighbour": whole[6:],
        "parameter": torch.nn.Parameter(torch.ones(2, device=device)),
    }
    pixelcrypt.torch.save_file(tensors, path, age.recipient)
    for name, tensor in safetensors.torch.load(age.decrypt(path)).items():
        assert tensor.tolist() == tensors[name].tolist()


@pytest.mark.host
def test_arrays_of_any_order_open_with_age_and_safetensors(age, path):
    numbers = np.arange(12).reshape(3, 4)
    arrays = {
        "transposed": numbers.T,
        "big-endian": numbers.astype(">f4"),
        "bfloat16": numbers.astype(ml_dtypes.bfloat16),
        "scalar": np.float16(3),
        "empty": np.empty((0, 2), bool),
    }
    pixelcrypt.numpy.save_file(arrays, path, age.recipient)
    loaded = safetensors.torch.load_file(opened_by_the_oracles(age, path))
    assert {name: tensor.tolist() for name, tensor in loaded.items()} == {
        name: array.tolist() for name, array in arrays.items()
    }
    assert loaded["bfloat16"].dtype == torch.bfloat16


@pytest.mark.gpu
def test_a_save_follows_the_current_stream(age, path):
    tensor = torch.zeros(1 << 20, device="cuda").fill_(1)
    pixelcrypt.torch.save_file({"t": tensor}, path, age.recipient)
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(400_000_000)
        pixelcrypt.torch.save_file({"t": tensor.fill_(7)}, path, age.recipient)
    assert safetensors.torch.load(age.decrypt(path))["t"].unique().tolist() == [7]


def test_tied_weights_are_saved_once(age, me, device, path):
    def tied_model():
        model = torch.nn.Sequential(torch.nn.Embedding(9, 4), torch.nn.Linear(4, 9)).to(device)
        model[1].weight = model[0].weight
        return model

    saved, ours, theirs = tied_model(), tied_model(), tied_model()
    pixelcrypt.torch.save_model(saved, path, age.recipient)
    assert sorted(safetensors.torch.load(age.decrypt(path))) == ["0.weight", "1.bias"]
    assert pixelcrypt.torch.load_model(ours, path, me, device=device) == ([], [])
    safetensors.torch.load_model(theirs, opened_by_the_oracles(age, path))
    for model in (ours, theirs):
        assert_same(model.state_dict(), saved.state_dict(), device)


@pytest.mark.host
@pytest.mark.parametrize(
    ("parts", "saved_names"),
    [
        (lambda w: {"row": w[1], "whole": w, "column": w[:, 2], "transposed": w.T}, ["whole"]),
        (lambda w: {"top": w[:3], "bottom": w[2:], "row": w[3]}, ["bottom", "top"]),
        (lambda w: {"even": w[:, ::2], "odd": w[1, 1::2]}, ["even", "odd"]),
    ],
)
def test_buffers_that_are_views(age, me, path, parts, saved_names):
    def module(whole):
        made = torch.nn.Module()
        for name, part in parts(whole).items():
            made.register_buffer(name, part)
        return made

    saved, loaded = module(torch.arange(1.0, 17).reshape(4, 4)), module(torch.zeros(4, 4))
    pixelcrypt.torch.save_model(saved, path, age.recipient)
    assert sorted(safetensors.torch.load(age.decrypt(path))) == saved_names
    assert pixelcrypt.torch.load_model(loaded, path, me, device="cpu") == ([], [])
    assert [each.tolist() for each in loaded.buffers()] == [each.tolist() for each in saved.buffers()]

    pixelcrypt.torch.save_file({}, path, age.recipient)
    assert pixelcrypt.torch.load_model(loaded, path, me, False, "cpu") == (list(saved.state_dict()), [])


@pytest.mark.host
def test_an_identity_is_not_a_recipient(me, path):
    with pytest.raises(TypeError, match=r"identity\.recipient, not Identity"):
        pixelcrypt.torch.save_file({}, path, me)


SQUARE = torch.ones(4, 4)


@pytest.mark.host
@pytest.mark.parametrize(
    ("arguments", "error", "text"),
    [
        ({"tensors": {"a": SQUARE, "b": SQUARE[3]}}, RuntimeError, "'a' and 'b' share memory"),
        ({"tensors": {"a": SQUARE.T}}, ValueError, "not contiguous"),
        ({"tensors": {"a": SQUARE.to_sparse()}}, ValueError, "not dense"),
        ({"tensors": {"a": SQUARE.to("meta")}}, ValueError, "no data"),
        ({"tensors": {"a": SQUARE.to(torch.complex128)}}, ValueError, "complex128"),
        ({"tensors": {"a": [1]}}, ValueError, "not a tensor"),
        ({"tensors": {"__metadata__": SQUARE}}, ValueError, "cannot be named"),
        ({"tensors": {1: SQUARE}}, ValueError, "cannot be named"),
        ({"metadata": {"step": 1}}, TypeError, "strings"),
        ({"recipients": []}, ValueError, "recipient"),
        ({"recipients": ["age1nonsense"]}, ValueError, "recipient"),
        ({"recipients": [b"age1"]}, TypeError, "recipient"),
        ({"filename": "memory://file"}, ValueError, "local path"),
        ({"filename": "."}, OSError, "not a regular file"),
    ],
)
def test_a_refused_save_loses_nothing(age, path, monkeypatch, arguments, error, text):
    monkeypatch.chdir(path.parent)
    path.write_text("earlier")
    with pytest.raises(error, match=text):
        pixelcrypt.torch.save_file(
            **{"tensors": {"a": SQUARE}, "filename": path, "recipients": age.recipient} | arguments
        )
    assert (os.listdir(path.parent), path.read_text()) == ([path.name], "earlier")


def test_a_failed_write_loses_nothing(age, device, path):
    path.write_text("earlier")
    tensors = {"a": random_tensor((1 << 22,)).to(device)}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    assert signal.getsignal(signal.SIGXFSZ) == signal.SIG_IGN
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 23, limits[1]))
    try:
        with pytest.raises(OSError, match="too large") as raised:
            pixelcrypt.torch.save_file(tensors, path, age.recipient)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (raised.value.errno, raised.value.filename) == (errno.EFBIG, str(path))
    assert (os.listdir(path.parent), path.read_text()) == ([path.name], "earlier")


@pytest.mark.host
def test_a_save_keeps_the_link_and_the_mode(age, path, tmp_path):
    path.touch(0o600)
    link = tmp_path / "latest"
    link.symlink_to(path)
    pixelcrypt.torch.save_file({"a": SQUARE}, link, age.recipient)
    assert link.is_symlink() and path.stat().st_mode & 0o777 == 0o600
    assert_same(safetensors.torch.load(age.decrypt(path)), {"a": SQUARE}, "cpu")
