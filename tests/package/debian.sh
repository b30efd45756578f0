#!/usr/bin/env bash
# The Debian packages install, and work with the checkout out of reach. A mount namespace keeps that from the machine.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

need cpack dpkg dpkg-shlibdeps ffmpeg file unshare
cpack --config "$build/CPackConfig.cmake" -B "$scratch" >log 2>&1 || fail "$(cat log)"

for package in *.deb; do
  expect "./usr/share/doc/${package%%_*}/copyright" dpkg-deb --contents "$package"
  ! dpkg-deb --fsys-tarfile "$package" | tar --list | grep -v '^\./usr/' || fail "$package has those outside /usr"
done

needs_of() { dpkg-deb --field "$1"_*.deb Depends; }
for needed in libavformat libglfw3 libsdl2 libvulkan1; do expect $needed needs_of pixelcrypt; done
expect libass needs_of libpixelcrypt-player0
! needs_of libpixelcrypt-player0 | grep -E 'glfw|sdl|libx11' || fail "the player's library depends on those"
expect libssl3 needs_of pixelcrypt-vault
for package in libpixelcrypt0 libpixelcrypt-vault0 pixelcrypt-vault; do
  ! needs_of $package | grep -E 'libav|glfw|sdl|libx|vulkan|pixelcrypt' || fail "$package depends on those"
done

((EUID == 0)) || skip "only root can install the packages"
unshare --mount true || skip "there are no mount namespaces"
cp -r "$checkout/tests/package/installed.sh" "$checkout/examples" .
unshare --mount ./installed.sh "$checkout" "$build"
