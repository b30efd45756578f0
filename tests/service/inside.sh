#!/usr/bin/env bash
# What an operator does with the unit, as the manual has it. It runs as root in the container.
set -euo pipefail
trap 'echo "Failed at line $LINENO"; journalctl --no-pager -n 40 -u pixelcrypt-vault -u haproxy' ERR
cd /root

await() {
  for _ in {1..300}; do
    if "$@"; then return; fi
    sleep 0.1
  done
  return 1
}
property() { systemctl show --value --property "$1" pixelcrypt-vault; }
is() { [[ $(property "$1") == "$2" ]]; }
is_asking() { compgen -G '/run/systemd/ask-password/ask.*' >/dev/null; }
answer() {
  await is_asking
  local question=(/run/systemd/ask-password/ask.*)
  echo "$1" | /lib/systemd/systemd-reply-password 1 "$(sed -n 's/^Socket=//p' "${question[0]}")"
  await test ! -e "${question[0]}"
}
start_vault() {
  systemctl "$@" --no-block pixelcrypt-vault
  answer sesame
  await is ActiveState active
}
has_shielded() { pixelcrypt-vault status | grep -q 'shielded *1'; }
has_logged() { journalctl --no-pager -u pixelcrypt-vault | grep -F "$1" >/dev/null; }
shakes_hands() { openssl s_client -connect 127.0.0.1:443 -CAfile site.crt -verify_return_error </dev/null &>/dev/null; }

useradd --system --user-group pixelcrypt
install -d -o pixelcrypt -g pixelcrypt -m 700 /var/lib/pixelcrypt
echo sesame | runuser -u pixelcrypt -- pixelcrypt-vault init --store /var/lib/pixelcrypt/store --passphrase-file -
usermod --append --groups pixelcrypt www-data
mkdir /etc/systemd/system/pixelcrypt-vault.service.d
printf '[Service]\nEnvironment="OPTIONS=--engine %s"\n' "$1" >/etc/systemd/system/pixelcrypt-vault.service.d/engine.conf
systemctl daemon-reload

echo "It can be stopped while it asks, and asks again after a wrong passphrase"
systemctl enable --now --no-block --quiet pixelcrypt-vault
await is_asking
timeout 10 systemctl stop pixelcrypt-vault
systemctl start --no-block pixelcrypt-vault
answer wrong
answer sesame
await is ActiveState active
pixelcrypt-vault status | grep "engine *$1"

echo "It has no privilege, and only its group reaches it"
grep -qx 'CapEff:\s*0*' "/proc/$(property MainPID)/status"
runuser -u www-data -- pixelcrypt-vault generate p256 --name theirs
if runuser -u nobody -- pixelcrypt-vault list; then false; fi
systemctl reload pixelcrypt-vault

echo "HAProxy serves from its chroot, and again after a restart and a reload"
mkdir /etc/pixelcrypt
awk '/^```$/ { on = 0 } on; /^```ini$/ { on = 1 }' /docs/vault-servers.md |
  sed "s,^module = .*,module = $(find /usr/lib -name pixelcrypt.so)," >/etc/pixelcrypt/openssl.cnf
pixelcrypt-vault generate p256 --name site
pixelcrypt-vault grant --name site --user haproxy
OPENSSL_CONF=/etc/pixelcrypt/openssl.cnf openssl req -x509 -key pixelcrypt:site -subj /CN=localhost -out site.crt
{ cat site.crt && pixelcrypt-vault reference --name site; } >/etc/haproxy/site.pem
echo OPENSSL_CONF=/etc/pixelcrypt/openssl.cnf >>/etc/default/haproxy
printf 'frontend site\n\tbind :443 ssl crt /etc/haproxy/site.pem\n' >>/etc/haproxy/haproxy.cfg
systemctl restart haproxy
shakes_hands
systemctl stop pixelcrypt-vault
start_vault start
if shakes_hands; then false; fi
systemctl reload haproxy
await shakes_hands

echo "It stops by itself, even with a shielded program that does not end"
pixelcrypt-shield sleep 600 &
await has_shielded
systemctl stop pixelcrypt-vault
is Result success
is ExecMainStatus 0
await has_logged 'stopping within 20 seconds'
if wait $!; then false; fi

echo "The unit passed"
