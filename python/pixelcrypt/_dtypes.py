"""The names of safetensors' dtypes in torch, which NumPy and ml_dtypes share. No framework packs 6-bit types."""

FRAMEWORK_NAMES = {
    "BOOL": "bool",
    "F4": "float4_e2m1fn_x2",
    "F8_E4M3": "float8_e4m3fn",
    "F8_E4M3FNUZ": "float8_e4m3fnuz",
    "F8_E5M2": "float8_e5m2",
    "F8_E5M2FNUZ": "float8_e5m2fnuz",
    "F8_E8M0": "float8_e8m0fnu",
    "BF16": "bfloat16",
    "C64": "complex64",
    **{f"F{bits}": f"float{bits}" for bits in (16, 32, 64)},
    **{f"I{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"U{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
}
_FORMAT_NAMES = {name: dtype for dtype, name in FRAMEWORK_NAMES.items()}


def dtype_named(framework_name: str, tensor: str) -> str:
    if framework_name not in _FORMAT_NAMES:
        raise ValueError(f"{tensor!r} has the dtype {framework_name}, which safetensors lacks")
    return _FORMAT_NAMES[framework_name]
