"""Works out the secrets of an age file from its identity, by RFC 7748, RFC 5869 and RFC 8439, for a scan to seek."""

import base64
import hmac
import struct

PRIME = 2**255 - 19
BECH32 = "QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L"


def scalar_of(identity):
    bits = "".join(f"{BECH32.index(letter):05b}" for letter in identity.rpartition("1")[2][:-6])
    return int(bits[:256], 2).to_bytes(32, "big")


def x25519(scalar, point):
    number = int.from_bytes(scalar, "little") & (2**255 - 8) | 2**254
    base = int.from_bytes(point, "little")
    pair = [(1, 0), (base, 1)]
    for place in reversed(range(255)):
        bit = number >> place & 1
        (x, z), (other_x, other_z) = pair[bit], pair[1 - bit]
        pair[bit] = ((x * x - z * z) ** 2 % PRIME, 4 * x * z * (x * x + 486662 * x * z + z * z) % PRIME)
        pair[1 - bit] = ((x * other_x - z * other_z) ** 2 % PRIME, base * (x * other_z - z * other_x) ** 2 % PRIME)
    return (pair[0][0] * pow(pair[0][1], -1, PRIME) % PRIME).to_bytes(32, "little")


def hkdf(secret, salt, info):
    return hmac.digest(hmac.digest(salt, secret, "sha256"), info + b"\1", "sha256")


def decrypt_start(key, ciphertext):
    """The first block of ChaCha20-Poly1305 under a nonce of zeros."""
    start = struct.unpack("<16I", b"expand 32-byte k" + key + b"\1" + bytes(15))
    words = list(start)
    for diagonal in [0, 1] * 10:
        for column in range(4):
            a, b, c, d = (4 * row + (column + diagonal * row) % 4 for row in range(4))
            for total, added, mixed, turn in [(a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)]:
                words[total] = (words[total] + words[added]) % 2**32
                value = words[mixed] ^ words[total]
                words[mixed] = (value << turn | value >> 32 - turn) % 2**32
    stream = struct.pack("<16I", *((word + first) % 2**32 for word, first in zip(words, start, strict=True)))
    return bytes(byte ^ mask for byte, mask in zip(ciphertext, stream, strict=False))


def secrets_of(path, identity):
    """The file has one stanza, and holds safetensors. That proves each key right."""
    with open(path, "rb") as file:
        lines = [file.readline() for _ in range(4)]
        nonce, payload = file.read(16), file.read(10)
    share, body, mac = (base64.b64decode(line.split()[-1] + b"==") for line in lines[1:])
    scalar = scalar_of(identity)
    shared = x25519(scalar, share)
    wrap_key = hkdf(shared, share + x25519(scalar, b"\x09"), b"age-encryption.org/v1/X25519")
    file_key = decrypt_start(wrap_key, body[:16])
    assert hmac.digest(hkdf(file_key, b"", b"header"), b"".join(lines[:3]) + b"---", "sha256") == mac
    payload_key = hkdf(file_key, nonce, b"payload")
    assert decrypt_start(payload_key, payload)[4:] == b'\0\0\0\0{"'
    # Clamping changes only the ends of a scalar.
    return {
        "identity": scalar[4:20],
        "shared secret": shared[:16],
        "wrap key": wrap_key[:16],
        "file key": file_key,
        "payload key": payload_key[:16],
    }
