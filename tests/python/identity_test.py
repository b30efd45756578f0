import copy
import multiprocessing
import pickle
import subprocess
import sys

import pytest
import safetensors.torch
import torch

import pixelcrypt
from tensors import assert_same, random_tensor


def test_a_file_of_two_keys_opens_what_is_for_either(age, stranger, device, path, tmp_path):
    both = tmp_path / "both.key"
    both.write_text(age.key_file.read_text() + stranger.key_file.read_text(), newline="\r\n")
    identity = pixelcrypt.Identity.from_file(both)
    assert identity.recipients == (age.recipient, stranger.recipient)
    assert identity.recipient == age.recipient
    assert torch.from_dlpack(pixelcrypt.read(stranger.encrypt(b"\1\2", path), identity, device=device)).tolist() == [
        1,
        2,
    ]


def test_a_generated_identity_opens_what_age_wrote_for_it(device, path):
    identity = pixelcrypt.Identity.generate(device)
    assert identity.recipient != pixelcrypt.Identity.generate(device).recipient
    tensors = {"a": random_tensor((1000,))}
    subprocess.run(["age", "-r", identity.recipient, "-o", path], input=safetensors.torch.save(tensors), check=True)
    assert_same(pixelcrypt.torch.load_file(path, identity, device), tensors, device)
    with pytest.raises(pixelcrypt.DeviceError, match=f"generated on {device}"):
        pixelcrypt.read(path, identity, device="cpu" if device == "cuda" else "cuda")


@pytest.mark.gpu
def test_an_identity_moves_to_the_gpu_and_stays(age, me, path):
    age.encrypt(b"text", path)
    assert repr(me).endswith("on cpu>")
    pixelcrypt.read(path, me)
    assert bytes(pixelcrypt.read(path, me, device="cpu")) == b"text"
    assert repr(me).endswith("on cuda:0>")


@pytest.mark.host
def test_nothing_shows_the_secret(age, me, path):
    secret = age.secret()
    path.write_text(secret[:-1] + "!")
    texts = [repr(me), repr(vars(me))]
    for call, error in [
        (lambda: pickle.dumps(me), TypeError),
        (lambda: copy.deepcopy(me), TypeError),
        (lambda: pixelcrypt.Identity(secret), TypeError),
        (lambda: pixelcrypt.Identity.from_file(secret), ValueError),
        (lambda: pixelcrypt.Identity.from_file(path), pixelcrypt.WrongKeyError),
        (lambda: pixelcrypt.Identity.from_file(path.with_name("absent")), FileNotFoundError),
        (lambda: pixelcrypt.numpy.load_file(path, secret), TypeError),
        (lambda: pixelcrypt.numpy.save_file({}, path, secret), ValueError),
    ]:
        with pytest.raises(error) as raised:
            call()
        texts.append(repr(raised.value))
    assert not [text for text in texts if secret[20:36] in text.upper()]


@pytest.mark.host
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_must_load_its_own_identity(age, me, path):
    def child():
        with pytest.raises(pixelcrypt.Error, match="fork"):
            pixelcrypt.read(path, me, device="cpu")
        assert bytes(pixelcrypt.read(path, pixelcrypt.Identity.from_file(age.key_file), device="cpu")) == bytes(1 << 23)

    age.encrypt(bytes(1 << 23), path)
    pixelcrypt.read(path, me, device="cpu")
    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(120)
    assert process.exitcode == 0


def test_reading_needs_no_framework_and_ends_quietly(age, device, path):
    script = f"""
import sys, pixelcrypt
me = pixelcrypt.Identity.from_file(sys.argv[1])
data = pixelcrypt.read(sys.argv[2], me, device="{device}")
print(data.__dlpack_device__()[0], sorted({{"torch", "numpy", "fsspec"}} & set(sys.modules)))"""
    result = subprocess.run(
        [sys.executable, "-c", script, age.key_file, age.encrypt(b"text", path)], capture_output=True, text=True
    )
    assert (result.returncode, result.stdout, result.stderr) == (0, f"{2 if device == 'cuda' else 1} []\n", "")


@pytest.mark.usefixtures("vault")
def test_an_identity_in_the_vault_opens_its_files(age, stranger, device, tmp_path):
    me = pixelcrypt.Identity.from_file("pixelcrypt:me")
    assert me.recipient == age.recipient
    path = age.encrypt(b"the plaintext", tmp_path / "text.age")
    assert bytes(torch.from_dlpack(pixelcrypt.read(path, me, device=device)).cpu().numpy()) == b"the plaintext"
    with pytest.raises(pixelcrypt.WrongKeyError, match=age.recipient):
        pixelcrypt.read(stranger.encrypt(b"text", path), me, device=device)
    with pytest.raises(pixelcrypt.WrongKeyError, match="no key 'nobody'"):
        pixelcrypt.Identity.from_file("pixelcrypt:nobody")
