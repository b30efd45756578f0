import random
import re

import pytest

import pixelcrypt
from header_harness import SEED, check_header, parse
from pixelcrypt._header import read_header
from tensors import with_header

pytestmark = pytest.mark.host


def tensor(**changes):
    return {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]} | changes


HOSTILE = [
    (b"", "header's size"),
    (b"\xff" * 16, "header's size"),
    (with_header(b"{}")[:-1], "header's size"),
    (with_header(b"[]"), "not a JSON object"),
    (with_header(b'{"\xff":1}'), "not a JSON object"),
    (with_header(b'{"a":NaN}'), "not a JSON object"),
    (with_header(b"[" * 1_000_000), "not a JSON object"),
    (with_header(b'{"a":' + b"9" * 1_000_000 + b"}"), "not a JSON object"),
    (with_header(b"[" + b"[]," * 1_200_001 + b"0]"), "2,400,000 names and values"),
    (with_header(b"{" + b'"":0,' * 1_200_001 + b"}"), "2,400,000 names and values"),
    (with_header(b'{"a":1,"a":2}'), "repeats a name"),
    (with_header({"__metadata__": {"a": 1}}), "metadata"),
    (with_header({"a": 1}), "malformed"),
    (with_header({"\ud800": tensor()}, bytes(8)), "malformed"),
    (with_header({"a\x1b": tensor(dtype="F\x1b")}, bytes(8)), r"'a\x1b' has the unknown dtype 'F\x1b'"),
    (with_header({"a": tensor(dtype=[])}, bytes(8)), "no dtype"),
    *(
        (with_header({"a": tensor(shape=shape)}, bytes(8)), "needs a shape")
        for shape in ([-2, -1], [2.0], [True, 2], 2, [1] * 64 + [2])
    ),
    (with_header({"a": tensor(shape=[1 << 62, 4], data_offsets=[0, 0])}), "too large"),
    (with_header({"a": tensor(shape=[0, 1 << 40, 1 << 40], data_offsets=[0, 0])}), "too large"),
    (with_header({"a": tensor(shape=[1 << 40])}, bytes(8)), "do not fit"),
    (with_header({"a": tensor(dtype="F4", shape=[3], data_offsets=[0, 1])}, bytes(1)), "do not fit"),
    (with_header({"a": tensor(data_offsets=[8, 0])}, bytes(8)), "do not fit"),
    (with_header({"a": tensor(data_offsets=[-8, 0])}, bytes(8)), "two whole numbers"),
    (with_header({"a": tensor(shape=[1 << 40], data_offsets=[0, 1 << 42])}, bytes(8)), "the plaintext has"),
    (with_header({"a": tensor()}, bytes(9)), "the plaintext has"),
    (with_header({"a": tensor(), "b": tensor()}, bytes(8)), "overlaps"),
    (with_header({"a": tensor(data_offsets=[8, 16])}, bytes(16)), "gap"),
]


@pytest.mark.parametrize(("plaintext", "text"), HOSTILE, ids=range(len(HOSTILE)))
def test_a_hostile_header_is_refused_before_a_tensor_is_allocated(age, me, path, monkeypatch, plaintext, text):
    monkeypatch.setattr("torch.empty", lambda *_, **__: pytest.fail("a tensor was allocated"))
    with pytest.raises(pixelcrypt.FormatError, match=re.escape(text)):
        pixelcrypt.torch.load_file(age.encrypt(plaintext, path), me, "cpu")


def test_a_large_header_is_refused_unread():
    with pytest.raises(pixelcrypt.FormatError, match="over 32,000,000 bytes"):
        read_header(lambda offset, _: {0: (32_000_001).to_bytes(8, "little")}[offset], 1 << 30)


def test_every_truncation_is_refused():
    plaintext = with_header(SEED, bytes(16))
    assert sorted(parse(plaintext)[1]) == ["a", "b", "e"]
    for size in range(len(plaintext)):
        with pytest.raises(pixelcrypt.FormatError):
            parse(plaintext[:size])


def test_mutated_headers_are_refused_or_read_as_safetensors_reads_them():
    source = random.Random(3)
    tokens = re.findall(rb'"[^"]*"|\d+|.', SEED)
    spare = [*tokens, b"", b" ", b"-", b"null", b"1e1", b'"U8"', b'"F6_E2M3"', b'"\\udc00"', b"\0", b"9" * 20]
    accepted = 0
    for _ in range(10_000):
        mutated = list(tokens)
        for _ in range(source.randint(1, 2)):
            mutated[source.randrange(len(mutated))] = source.choice(spare)
        accepted += check_header(b"".join(mutated))
    assert 100 < accepted < 5000
