#!/usr/bin/env bash
# The quick form of git-url.sh: pip configures and installs the package, but the extension is this build's.
# shellcheck source=tests/python/common.sh
source "$(dirname "$0")/common.sh"

install_from_git --no-build-isolation --config-settings={build-dir="$scratch/built",build.targets=edit_cache,install.components=none}
! grep -E '^(EPOXY_FOUND|FFMPEG_FOUND|GLSLANG|JPEG_|VOLK_SOURCE)' built/CMakeCache.txt || fail "the package looked for those"
grep -q '^OPENSSL_CRYPTO_LIBRARY.*[.]a$' built/CMakeCache.txt || fail "the package would not have its own OpenSSL"
cp "$build"/python/package/pixelcrypt/_native*.so environment/lib/python*/site-packages/pixelcrypt
check_installed "cuda:0 cannot be used"
