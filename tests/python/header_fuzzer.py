"""Atheris's target for safetensors headers. scripts/fuzz runs it, with the corpus's folder last."""

import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["pixelcrypt"]):
    from header_harness import SEED, check_header

Path(sys.argv[-1], "seed").write_bytes(SEED)
atheris.Setup(sys.argv, check_header)
atheris.Fuzz()
