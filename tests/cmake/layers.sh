#!/usr/bin/env bash
# A folder can include the layers below it, and no other.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/../package/common.sh"

need c++ python3

# can_include FOLDER HEADER: whether the header is found on the include path of any of the folder's sources.
can_include() {
  local flags
  mapfile -t flags < <(python3 -c '
import json, sys
commands = [entry["command"] for entry in json.load(open(sys.argv[1])) if f" -o {sys.argv[2]}/CMakeFiles/" in entry["command"]]
print(*(word for command in commands for word in command.split() if word.startswith("-I")), sep="\n")' "$build/compile_commands.json" "$1")
  ((${#flags[@]} > 0)) || fail "nothing is compiled in $1"
  [[ -f $checkout/$2 ]] || fail "there is no $2"
  echo "#if !__has_include(\"$2\")"$'\n#error\n#endif' | c++ -E -x c++ "${flags[@]}" - &>/dev/null
}

while read -r folder allowed forbidden; do
  can_include "$folder" "$allowed" || fail "$folder cannot include $allowed"
  for header in $forbidden; do
    ! can_include "$folder" "$header" || fail "$folder can include $header"
  done
done <<END
base base/error.h engine/backend.h
engine base/error.h codec/picture.h vault/protocol/key.h
codec engine/backend.h vk/device.h media/ffmpeg.h frames/message.h
cuda engine/backend.h vk/device.h gl/backend.h codec/picture.h
vk codec/picture.h cuda/backend.h gl/backend.h frames/message.h
api frames/message.h media/ffmpeg.h apps/common/program.h tests/oracles/reference.h
media codec/picture.h vk/device.h api/handles.h
apps/pixelcrypt/player apps/common/screen.h vk/device.h api/owners.h codec/picture.h engine/backend.h player/session.h
vault/client vault/protocol/key.h vault/daemon/daemon.h engine/backend.h
END
