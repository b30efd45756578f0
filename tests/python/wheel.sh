#!/usr/bin/env bash
# A wheel, built as the manual says, works in an empty environment.
# shellcheck source=tests/python/common.sh
source "$(dirname "$0")/common.sh"

"$python" -m pip wheel --no-deps --wheel-dir wheels "$checkout" >log 2>&1 || fail "$(cat log)"
"$python" -m venv environment
environment/bin/python -m pip install --quiet --no-index wheels/pixelcrypt-*.whl
check_installed "cuda:0 cannot be used"
check_self_contained
if grep -qF cuda/kernel.cu "$build/compile_commands.json"; then
  grep -q nv_fatbin "$package"/_native*.so || fail "the wheel has no CUDA"
fi
