#!/usr/bin/env bash
# Boots that root, without changing it, and runs inside.sh there with that engine.
set -euo pipefail
root=$1
engine=$2
project=$(realpath "$(dirname "$0")/../..")

cat >"$root/etc/systemd/system/check.service" <<UNIT
[Unit]
Wants=basic.target dbus.service
After=basic.target dbus.service
SuccessAction=exit
FailureAction=exit

[Service]
Type=oneshot
ExecStart=/checks/inside.sh $engine
StandardOutput=tty
UNIT

devices=()
if [[ $engine == cuda ]]; then
  for device in /dev/nvidia{0,ctl,-uvm}; do devices+=(--bind "$device"); done
  devices+=(--bind-ro "$(ldconfig -p | awk '$1 == "libcuda.so.1" { print $NF; exit }'):/usr/lib/libcuda.so.1")
fi
timeout 600 systemd-nspawn --quiet --directory "$root" --volatile=overlay --register=no --link-journal=no --keep-unit --private-network \
  --bind-ro "$project/tests/service:/checks" --bind-ro "$project/docs:/docs" --system-call-filter='userfaultfd @aio' \
  --capability=CAP_IPC_LOCK "${devices[@]}" --boot -- --unit=check.service --show-status=no --log-level=err
