#!/usr/bin/env bash
# Runs pytest on the build's package. Arguments after the build's folder go to it.
# shellcheck source=tests/python/common.sh
source "$(dirname "$0")/common.sh"

[[ $PIXELCRYPT_TEST_BACKEND == cpu ]] || nvidia-smi &>/dev/null || skip "there is no NVIDIA GPU"
PATH=$build/bin:$PATH PYTHONPATH=$build/python/package "$python" -m pytest --quiet --basetemp="$scratch/files" "$checkout/tests/python" "${@:2}"
