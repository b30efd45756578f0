# shellcheck shell=bash
# Each script here starts with this.
# shellcheck source=tests/package/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../package/common.sh"

python=${PIXELCRYPT_TEST_PYTHON-}
[[ $python ]] || skip "this build has no Python package; run scripts/python-environment, and use no sanitizer"
need age age-keygen
export PYTHONPYCACHEPREFIX=$build/python/cache PIP_ROOT_USER_ACTION=ignore

# check_installed PYTHON REASON: with nothing but the package, it decrypts, and refuses a missing GPU for that reason.
check_installed() {
  age-keygen -o me.key 2>/dev/null
  age --encrypt --identity me.key -o text.age <<<"0123 the plaintext"
  expect "the plaintext" "$1" -c '
import pixelcrypt
print(bytes(pixelcrypt.read("text.age", pixelcrypt.Identity.from_file("me.key"), 5, device="cpu")))'
  expect "$2" env CUDA_VISIBLE_DEVICES= "$1" -c '
import pixelcrypt
try:
    pixelcrypt.read("text.age", pixelcrypt.Identity.from_file("me.key"))
except pixelcrypt.DeviceError as error:
    print(error)'

  local package libraries
  package=$("$1" -c 'import pixelcrypt; print(*pixelcrypt.__path__)')
  [[ $package == "$scratch"/* && -f $package/py.typed && -f $package/_native.pyi ]] || fail "$package is incomplete"
  libraries=$(readelf --dynamic "$package"/_native*.so | grep -E 'NEEDED|R(UN)?PATH')
  ! grep -vE '\[(lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so|ld-linux)' <<<"$libraries" || fail "the package needs those"
  [[ $(nm --dynamic --defined-only --just-symbols "$package"/_native*.so) == PyInit__native ]] || fail "it exports too much"
}
