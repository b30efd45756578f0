#!/usr/bin/env bash
# Inside another project, the library builds with every GPU backend left out, and says so when one is asked for.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

need cmake ninja

cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.25)
project(consumer C)
include(FetchContent)
FetchContent_Declare(pixelcrypt SOURCE_DIR "$checkout")
FetchContent_MakeAvailable(pixelcrypt)
add_executable(consumer "$checkout/tests/package/no_backends.c")
target_link_libraries(consumer PRIVATE pixelcrypt::pixelcrypt)
END
cmake -G Ninja -B built -DPIXELCRYPT_{CUDA,OPENGL,VULKAN}=OFF >log 2>&1 || fail "$(cat log)"
! grep -E '^(EPOXY_FOUND|FFMPEG_FOUND|GLSLANG|VOLK_SOURCE)' built/CMakeCache.txt || fail "the library looked for those"
cmake --build built --parallel 1 --target consumer >log || fail "$(cat log)"

expect "this build has no CUDA" built/consumer cuda
expect "this build has no OpenGL" built/consumer gl
expect "this build has no Vulkan" built/consumer vk
expect "it works" built/consumer cpu
