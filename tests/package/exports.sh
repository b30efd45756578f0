#!/usr/bin/env bash
# Each library exports the functions on its list, which are those that the headers declare and the manual lists, and nothing else.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

need cc nm readelf

for library in libpixelcrypt libpixelcrypt-player libpixelcrypt-vault; do
  nm --dynamic --defined-only --just-symbols "$build/lib/$library.so" | LC_ALL=C sort >exported
  diff "$checkout/tests/package/$library.symbols" exported || fail "$library differs from its list, which may only grow"
  ! grep -v '^pxc_' exported || fail "$library exports those"
  expect "soname: [$library.so.0]" readelf --dynamic "$build/lib/$library.so"
  unwanted='cuda|vulkan|E?GL|glfw|SDL|X'
  [[ $library == libpixelcrypt-player ]] || unwanted+='|av'
  ! readelf --dynamic "$build/lib/$library.so" | grep -E "NEEDED.*lib($unwanted)" || fail "$library links those"
done

printf '#include "%s"\n' "$checkout"/include/pixelcrypt/*.h | cc -E -P -I"$checkout/include" - | tr -d '\n' |
  grep -oP 'visibility\("default"\)\)\)[^(;]*\b\Kpxc_\w+(?=\()' | sort -u >declared
sort "$checkout"/tests/package/*.symbols | diff declared - || fail "the headers differ from the lists"
while read -r function; do
  grep -qF "\`$function\`" "$checkout/docs/api.md" || fail "docs/api.md lacks $function"
done <declared
