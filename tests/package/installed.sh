#!/usr/bin/env bash
# debian.sh runs this in a mount namespace, in a folder with the packages: installed.sh FOLDER-TO-HIDE...
set -euxo pipefail

mkdir layers
mount -t tmpfs none layers
for folder in /etc /usr /var/cache /var/lib /var/log; do
  mkdir -p "layers$folder"/{upper,work}
  mount -t overlay none -o "lowerdir=$folder,upperdir=$PWD/layers$folder/upper,workdir=$PWD/layers$folder/work" $folder ||
    exit 77
done
for folder in "$@"; do [[ ! -d $folder ]] || mount -t tmpfs none "$folder"; done
export PATH=/usr/sbin:/usr/bin MESA_SHADER_CACHE_DIR=$PWD/layers/shaders
unset LD_LIBRARY_PATH

dpkg --no-triggers --install ./*.deb

ffmpeg -v error -f lavfi -i testsrc2=size=320x180:rate=25:duration=0.2 clip.mkv
pixelcrypt keygen -o key
pixelcrypt pack --codec jpeg clip.mkv -o sealed --key key
pixelcrypt play sealed --key key --headless --dump pictures
psnr=$(ffmpeg -i clip.mkv -i pictures/%06d.ppm -lavfi psnr -f null - 2>&1 | grep -oP 'average:\K[0-9]+')
[[ -s pictures/000005.ppm && $psnr -ge 28 ]]

export PIXELCRYPT_VAULT_SOCKET=$PWD/socket
echo passphrase | pixelcrypt-vault init --store store --passphrase-file -
echo passphrase | timeout 120 pixelcrypt-vault serve --store store --passphrase-file - --engine software &
trap 'kill $! 2>/dev/null || true' EXIT
timeout 60 bash -c 'until pixelcrypt-vault status 2>/dev/null; do sleep 0.2; done'
pixelcrypt-vault generate p256 --name web
pixelcrypt-vault public --name web >public.pem
openssl dgst -provider pixelcrypt -provider default -sha256 -sign pixelcrypt:web -out signature clip.mkv
openssl dgst -sha256 -verify public.pem -signature signature clip.mkv

read -ra flags < <(pkg-config --cflags --libs pixelcrypt-vault)
cc examples/vault_sign.c "${flags[@]}" -o vault-sign
openssl dgst -sha256 -binary clip.mkv | ./vault-sign web >signature
openssl dgst -sha256 -verify public.pem -signature signature clip.mkv

# A container may deny userfaultfd, which the shield asks for after it has found its library.
if command -v pixelcrypt-shield; then
  shielded=$(pixelcrypt-shield -- sha512sum clip.mkv 2>&1) || true
  [[ $shielded == "$(sha512sum clip.mkv)" || $shielded == *userfaultfd* ]]
fi

pixelcrypt-vault stop --force
[[ ! -e /usr/share/doc/libcli11-dev/copyright ]] || grep -F 'Redistributions in binary' /usr/share/doc/pixelcrypt/copyright
grep -F '"/usr/bin/pixelcrypt-vault" serve' /usr/lib/systemd/system/pixelcrypt-vault.service
