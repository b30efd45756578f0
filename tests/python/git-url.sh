#!/usr/bin/env bash
# pip builds and installs the package from a git URL, on a machine with no nvcc.
# shellcheck source=tests/python/common.sh
source "$(dirname "$0")/common.sh"

install_from_git --quiet
check_installed "this build has no CUDA"
check_self_contained
