#!/usr/bin/env bash
# Every cipher kernel has PTX that the oldest of our GPUs, and so any later one, can run. The vault's kernel has none.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/../package/common.sh"

grep -qF cuda/kernel.cu "$build/compile_commands.json" || skip "this build has no CUDA"
nvcc=$(sed -n 's/^CMAKE_CUDA_COMPILER:[A-Z]*=//p' "$build/CMakeCache.txt")
PATH=$(dirname "$nvcc"):$PATH:/usr/local/cuda/bin:$build/cuobjdump/nvidia/cu13/bin
need cuobjdump

library=$build/lib/libpixelcrypt.so
oldest=$(cuobjdump --list-elf "$library" | grep -oP 'sm_\K[0-9]+' | sort -n | sed -n 1p)
cuobjdump --dump-ptx "$library" >ptx
[[ $(grep -oP '^\.target sm_\K[0-9]+' ptx | sort -u) == "$oldest" ]] || fail "the PTX is not for sm_$oldest"

kernels() { cuobjdump --dump-elf-symbols "$1" | awk '/STO_ENTRY/ { print $NF }' | sort -u; }
kernels "$library" >machine-code
grep -q runBulk machine-code || fail "the library has no cipher kernel"
grep -oP '\.entry \K\w+' ptx | sort -u | diff machine-code - || fail "those kernels lack PTX"

vault=$build/bin/pixelcrypt-vault
expect runVault kernels "$vault"
cuobjdump --dump-ptx "$vault" >ptx 2>&1
! grep '\.entry .*runVault' ptx || fail "the vault's kernel has PTX"
