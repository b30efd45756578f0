"""The parser of safetensors headers on bytes that may be anything, for the tests and for the fuzzer."""

import contextlib

import safetensors

from pixelcrypt import FormatError
from pixelcrypt._header import encode_header, read_header

SEED = (
    b'{"__metadata__":{"k":"\\u00e9"},"a":{"dtype":"F32","shape":[2,1],"data_offsets":[0,8]},'
    b'"e":{"dtype":"BOOL","shape":[0,3],"data_offsets":[8,8]},"b":{"dtype":"F4","shape":[4,4],"data_offsets":[8,16]}}'
)


def parse(plaintext):
    def read(offset, size):
        assert offset + size <= len(plaintext)
        return plaintext[offset : offset + size]

    header = read_header(read, len(plaintext))
    return header, {
        name: {"dtype": layout.dtype, "shape": list(layout.shape), "data": read(offset, layout.size)}
        for name, (layout, offset) in header.entries.items()
    }


def check_header(text):
    """Returns whether the JSON is accepted, before 16 bytes of data. If so, safetensors must not read other tensors."""
    data = bytes(range(16))
    plaintext = len(text).to_bytes(8, "little") + text + data
    with contextlib.suppress(FormatError):
        parse(text)
    try:
        header, tensors = parse(plaintext)
    except FormatError:
        return False
    layouts = {name: entry.layout for name, entry in header.entries.items()}
    assert dict(safetensors.deserialize(bytes(encode_header(layouts, header.metadata)) + data)) == tensors
    # It refuses a few spellings that mean the same, such as -0.
    try:
        theirs = dict(safetensors.deserialize(plaintext))
    except safetensors.SafetensorError:
        return True
    assert theirs == tensors
    return True
