#!/usr/bin/env bash
# A project builds against the installed libraries.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

need cmake ninja
install_to prefix
check_consumer -DCMAKE_PREFIX_PATH="$scratch/prefix"

(($(wc -l <examples/player.c) < 200)) || fail "the player example has grown too long"
PKG_CONFIG_PATH=$(dirname "$(find "$scratch/prefix" -name pixelcrypt-player.pc)")
export PKG_CONFIG_PATH
read -ra flags < <(pkg-config --cflags --libs pixelcrypt-player epoxy glfw3 sdl2)
cc -std=c99 -Wall -Werror examples/player.c "${flags[@]}" -Wl,-rpath,"$PKG_CONFIG_PATH/.." -o gl-player
for player in built/gl-player ./gl-player; do
  ! output=$($player examples/player.c none 2>&1) || fail "$player played its own source"
  [[ $output == *"is not a sealed file"* ]] || fail "$player said: $output"
done
