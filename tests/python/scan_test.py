"""Searches a Python process for secrets. The needles are made here, and never in the process that is searched."""

import contextlib
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
import transformers

from age_keys import secrets_of
from tensors import bytes_of, random_tensor

STEP, OVERLAP = 1 << 22, 64


class Search:
    """Wherever a needle of 16 bytes is, it covers an aligned word. Looking those up first makes one quick pass."""

    def __init__(self, needles):
        self.needles = [(kind, needle) for kind, forms in needles.items() for needle in forms]
        self.words = np.frombuffer(
            b"".join(needle[at : at + 8] for _, needle in self.needles for at in range(8)), "<u8"
        )
        self.is_start = np.zeros(1 << 16, bool)
        self.is_start[self.words.view("<u2")[::4]] = True

    def kinds_in(self, data):
        words = np.frombuffer(data, "<u8")
        if not words.any() or not np.isin(words[self.is_start[words.view("<u2")[::4]]], self.words).any():
            return set()
        return {kind for kind, needle in self.needles if needle in data}


def scan(process, needles, least=50 << 20):
    """Stops the process, and returns the kinds of needle in all of its memory but libraries' constant parts."""
    search = Search(needles)
    process.send_signal(signal.SIGSTOP)
    os.waitpid(process.pid, os.WUNTRACED)
    found, scanned = set(), 0
    with open(f"/proc/{process.pid}/mem", "rb", buffering=0) as memory:
        for line in Path(f"/proc/{process.pid}/maps").read_text().splitlines():
            span, modes = line.split()[:2]
            start, end = (int(address, 16) for address in span.split("-"))
            if modes[0] != "r" or (modes[1] != "w" and re.search(r"\.so[.0-9]*$", line)):
                continue
            here = set()
            for at in range(start, end, STEP):
                # A device's mapping cannot be read from outside.
                with contextlib.suppress(OSError, OverflowError):
                    data = os.pread(memory.fileno(), min(STEP + OVERLAP, end - at), at)
                    scanned += len(data)
                    here |= search.kinds_in(data)
            if here:
                print(f"{sorted(here)} in {line}")
            found |= here
    process.send_signal(signal.SIGCONT)
    assert scanned > least
    return found


def key_forms(key):
    """Code that works in big-endian words holds each word reversed."""
    return [key, b"".join(key[at : at + 4][::-1] for at in range(0, len(key), 4))]


def test_the_search_finds_a_needle_at_any_alignment():
    needle = bytes(range(1, 17))
    for at in range(17):
        assert Search({"key": [needle]}).kinds_in(bytes(at) + needle + bytes(16 - at)) == {"key"}
        assert Search({"key": [needle]}).kinds_in(bytes(at) + needle[:-1] + bytes(17 - at)) == set()


@pytest.mark.parametrize("is_in_vault", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_the_process_holds_no_secret_unless_the_host_was_asked_for(age, device, tmp_path, is_in_vault, request):
    daemon = request.getfixturevalue("vault") if is_in_vault else None
    identity = "pixelcrypt:me" if is_in_vault else age.key_file
    config = transformers.LlamaConfig(hidden_size=256, intermediate_size=2048, num_hidden_layers=3, vocab_size=2048)
    with torch.device("meta"):
        shapes = transformers.LlamaForCausalLM(config).state_dict()
    weights = {name: random_tensor(tensor.shape, seed=seed) for seed, (name, tensor) in enumerate(shapes.items())}
    # Each tensor has the needle once in every KiB, so any part of one that reaches the host is found.
    mark = random_tensor((8,), seed=len(weights))
    for tensor in weights.values():
        tensor.view(-1, 256)[:, :8] = mark
    plain, path = tmp_path / "plain", tmp_path / "model.safetensors.age"
    safetensors.torch.save_file(weights, plain)
    age.encrypt(plain.read_bytes(), path)
    config.architectures = ["LlamaForCausalLM"]
    config.save_pretrained(tmp_path)

    needles = {kind: key_forms(key) for kind, key in secrets_of(path, age.secret()).items()}
    needles |= {"identity's text": [age.secret()[20:44].encode()], "weights": [bytes_of(mark)]}
    command = [sys.executable, Path(__file__).with_name("scan_child.py"), tmp_path, identity, plain, device]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:

        def scan_at(step, sought):
            assert child.stdout.readline() == f"{step}\n"
            found = scan(child, sought())
            print(file=child.stdin, flush=True)
            return found

        def with_the_saved_files_keys():
            saved = secrets_of(tmp_path / "saved.age", age.secret())
            return needles | {f"saved {kind}": key_forms(saved[kind]) for kind in ("file key", "payload key")}

        try:
            during = scan_at("loading", lambda: needles)
            # Only root can read the daemon's memory.
            in_daemon = scan(daemon, needles, 1 << 20) if daemon and os.geteuid() == 0 else None
            after = scan_at("loaded", with_the_saved_files_keys)
            control = scan_at("control", lambda: {"weights": needles["weights"]})
        except BaseException:
            child.kill()
            raise
    assert child.returncode == 0
    assert control == {"weights"}
    if device == "cuda":
        assert (during, after, in_daemon or set()) == (set(), set(), set())
    elif is_in_vault:
        assert "payload key" in during
        assert not {"identity", "shared secret", "wrap key"} & (during | after)
        assert in_daemon is None or "identity" in in_daemon
    else:
        # This shows that the scan finds keys where there are some.
        assert {"identity", "payload key", "weights"} <= during
        assert {"identity", "weights"} <= after
