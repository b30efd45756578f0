#!/usr/bin/env bash
# pip installs the package from a git URL, on a machine with no nvcc. To be quick, the build is not optimised.
# shellcheck source=tests/python/common.sh
source "$(dirname "$0")/common.sh"

need git
git -C "$checkout" rev-parse 2>/dev/null || skip "this is not a git checkout"

# This repository has the uncommitted changes too.
git init --quiet --bare source.git
git=(git --git-dir="$scratch/source.git" --work-tree="$checkout" -C "$checkout" -c user.name=test -c user.email=test@localhost)
"${git[@]}" add --all -- . ':!tests' ':!bench'
"${git[@]}" commit --quiet --message=test

"$python" -m venv --without-pip environment
target=$(environment/bin/python -c 'import sysconfig; print(sysconfig.get_path("platlib"))')
CMAKE_BUILD_PARALLEL_LEVEL=1 "$python" -m pip install --no-build-isolation --no-cache-dir --target "$target" "git+file://$scratch/source.git" \
  --config-settings=cmake.build-type=None --config-settings=cmake.define.CMAKE_CUDA_COMPILER=/nonexistent >log 2>&1 || fail "$(cat log)"
check_installed environment/bin/python "this build has no CUDA"
