# shellcheck shell=bash
# Each script here starts with this.
# shellcheck source=tests/package/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../package/common.sh"

python=${PIXELCRYPT_TEST_PYTHON-}
[[ $python ]] || skip "this build has no Python package; run scripts/python-environment, and use no sanitizer"
need age age-keygen
export PYTHONPYCACHEPREFIX=$build/python/cache PIP_ROOT_USER_ACTION=ignore

# install_from_git OPTION...: into ./environment, which is otherwise empty, as if there were no nvcc. Options go to pip.
install_from_git() {
  need git
  # This repository has the uncommitted changes too.
  git init --quiet --bare source.git
  local git=(git --git-dir="$scratch/source.git" --work-tree="$checkout" -C "$checkout" -c user.name=test -c user.email=test@localhost)
  "${git[@]}" add --all -- . ':!tests' ':!bench'
  "${git[@]}" commit --quiet --message=test

  "$python" -m venv --without-pip environment
  local target
  target=$(environment/bin/python -c 'import sysconfig; print(sysconfig.get_path("platlib"))')
  "$python" -m pip install --no-cache-dir --target "$target" "git+file://$scratch/source.git" \
    --config-settings=cmake.define.CMAKE_CUDA_COMPILER=/nonexistent "$@" >log 2>&1 || fail "$(cat log)"
}

# check_installed REASON: the package in ./environment decrypts, and refuses a missing GPU for that reason.
check_installed() {
  age-keygen -o me.key 2>/dev/null
  age --encrypt --identity me.key -o text.age <<<"0123 the plaintext"
  expect "the plaintext" environment/bin/python -c '
import pixelcrypt
print(bytes(pixelcrypt.read("text.age", pixelcrypt.Identity.from_file("me.key"), 5, device="cpu")))'
  expect "$1" env CUDA_VISIBLE_DEVICES= environment/bin/python -c '
import pixelcrypt
try:
    pixelcrypt.read("text.age", pixelcrypt.Identity.from_file("me.key"))
except pixelcrypt.DeviceError as error:
    print(error)'

  package=$(environment/bin/python -c 'import pixelcrypt; print(*pixelcrypt.__path__)')
  [[ $package == "$scratch"/* && -f $package/py.typed && -f $package/_native.pyi ]] || fail "$package is incomplete"
  [[ $(nm --dynamic --defined-only --just-symbols "$package"/_native*.so) == PyInit__native ]] || fail "it exports too much"
}

# Call this after check_installed.
check_self_contained() {
  local libraries
  libraries=$(readelf --dynamic "$package"/_native*.so | grep -E 'NEEDED|R(UN)?PATH')
  ! grep -vE '\[(lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so|ld-linux)' <<<"$libraries" || fail "the package needs those"
}
