#!/usr/bin/env bash
# With an nvcc that cannot compile, the project is configured without CUDA, and says why.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/../package/common.sh"

need cmake ninja

# fake_nvcc RELEASE ARCHITECTURE ERROR: writes an nvcc that describes itself, and fails to compile.
fake_nvcc() {
  cat >nvcc <<END
#!/bin/sh
case \$1 in
  --version) echo "Cuda compilation tools, release $1, V$1.1" ;;
  --list-gpu-code) echo $2 ;;
  *) echo "$3" >&2 && exit 1 ;;
esac
END
  chmod +x nvcc
}

# goes_without CAUSE NVCC [ARGUMENT...]
goes_without() {
  cmake -G Ninja -S "$checkout" -B built -DPIXELCRYPT_{APPS,MODULES}=OFF -DCMAKE_UNITY_BUILD=OFF -DCMAKE_CUDA_COMPILER="$2" "${@:3}" >log 2>&1 ||
    fail "$(cat log)"
  expect "Building without the cuda backend" cat log
  expect "$1" cat log
  expect cuda/not_built.cpp cat built/compile_commands.json
  ! grep -F '.cu"' built/compile_commands.json || fail "those would be compiled"
}

fake_nvcc 12.0 sm_90 "unsupported GNU version! gcc versions later than 12 are not supported!"
goes_without "gcc versions later than 12 are not supported" "$PWD/nvcc"
fake_nvcc 20.0 sm_200 ""
goes_without "knows none of the architectures" "$PWD/nvcc"
fake_nvcc 11.8 sm_90 ""
goes_without "is not nvcc 12 or later" "$PWD/nvcc"

# A real nvcc that works must not be turned down, which would only make the other tests skip.
nvcc=$(PATH=$PATH:/usr/local/cuda/bin command -v nvcc) || exit 0
"$nvcc" -std=c++20 -arch=sm_90 -I"$checkout" -I"$checkout/include" -c "$checkout/cuda/key_setup.cu" || exit 0
mkdir headers
echo '#error this header is damaged' >headers/cuda.h
goes_without "this header is damaged" "$nvcc" -DCMAKE_CUDA_FLAGS="-I$PWD/headers"
goes_without "$PWD/no-compiler" "$nvcc" -DCMAKE_CUDA_FLAGS= -DCMAKE_CUDA_HOST_COMPILER="$PWD/no-compiler"
cmake -B built -S "$checkout" -UCMAKE_CUDA_HOST_COMPILER >log 2>&1 || fail "$(cat log)"
expect cuda/key_setup.cu cat built/compile_commands.json
