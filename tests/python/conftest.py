"""The suite runs on the device that PIXELCRYPT_TEST_BACKEND names. Debian's age and safetensors are its oracles."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
import torch

import pixelcrypt

DEVICE = os.environ.get("PIXELCRYPT_TEST_BACKEND", "cpu")
SKIPPED = 77


def pytest_sessionstart():
    if DEVICE == "cuda" and not torch.cuda.is_available():
        pytest.exit("torch finds no GPU", SKIPPED)
    if not shutil.which("age") or not shutil.which("age-keygen"):
        pytest.exit("age is not installed", SKIPPED)


def pytest_collection_modifyitems(items):
    other = "gpu" if DEVICE == "cpu" else "host"
    items[:] = [item for item in items if not item.get_closest_marker(other)]


def pytest_sessionfinish(session):
    if session.exitstatus == 0 and session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped"):
        session.exitstatus = SKIPPED


@dataclass
class Age:
    """The age command, with one identity."""

    key_file: Path
    recipient: str

    @classmethod
    def generate(cls, key_file):
        subprocess.run(["age-keygen", "-o", key_file], check=True, capture_output=True)
        return cls(key_file, subprocess.check_output(["age-keygen", "-y", key_file], text=True).strip())

    def encrypt(self, plaintext, path, *options):
        subprocess.run(["age", "-r", self.recipient, "-o", path, *options], input=plaintext, check=True)
        return path

    def decrypt(self, path):
        return subprocess.check_output(["age", "-d", "-i", self.key_file, path])

    def secret(self):
        return self.key_file.read_text().split()[-1]


@pytest.fixture(scope="session")
def vault(age, tmp_path_factory):
    """A daemon that has age's identity under the name "me", and shares the GPU."""
    if not shutil.which("pixelcrypt-vault"):
        pytest.skip("this build has no pixelcrypt-vault")
    folder = tmp_path_factory.mktemp("vault")
    (folder / "passphrase").write_text("for a test")
    store = ["--store", folder / "store", "--passphrase-file", folder / "passphrase"]
    engine = ["--engine", "cuda" if DEVICE == "cuda" else "software", "--gpu", "shared"]
    subprocess.run(["pixelcrypt-vault", "init", *store], check=True, capture_output=True)
    serve = ["pixelcrypt-vault", "serve", *store, *engine, "--audit-log", folder / "audit"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PIXELCRYPT_VAULT_SOCKET", str(folder / "socket"))
        with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as daemon:
            assert any("ready at" in line for line in daemon.stderr)
            try:
                subprocess.run(["pixelcrypt-vault", "import", age.key_file, "--name", "me"], check=True)
                yield daemon
            finally:
                daemon.terminate()


@pytest.fixture(scope="session")
def age(tmp_path_factory):
    return Age.generate(tmp_path_factory.mktemp("keys") / "me.key")


@pytest.fixture
def stranger(tmp_path_factory):
    return Age.generate(tmp_path_factory.mktemp("keys") / "stranger.key")


@pytest.fixture
def me(age):
    return pixelcrypt.Identity.from_file(age.key_file)


@pytest.fixture(scope="session")
def device():
    return DEVICE


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.safetensors.age"
