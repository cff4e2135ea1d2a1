#!/usr/bin/env bash
# In a bare Debian, as a user without root: renders with the wheel in dist, and then builds and renders with ./run.
# Making that system takes root and debootstrap, and the whole is too slow for CI. MIRROR names another Debian mirror.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
bare=$(mktemp -d)
trap 'umount "$bare/proc"; rm -rf --one-file-system "$bare"' EXIT
chmod 755 "$bare"
debootstrap --variant=minbase --include=python3-venv,ca-certificates bookworm "$bare" ${MIRROR:+"$MIRROR"} >/dev/null
mount -t proc proc "$bare/proc"
cp -r /etc/apt/apt.conf.d /etc/apt/sources.list* "$bare/etc/apt"
cp /etc/hosts "$bare/etc"
cp /etc/ssl/certs/ca-certificates.crt "$bare/etc/ssl/certs"

home=$bare/home/user
mkdir -p "$home/source"
git -C "$root" ls-files -z --cached --others --exclude-standard | tar -C "$root" --null -T - -c | tar -x -C "$home/source"
python3 -m pip download -q -d "$home/wheels" --python-version 3.11 --only-binary :all: numpy
cp "$root"/dist/blitray-*.whl "$home/wheels"
chown -R 1000:1000 "$home"

chroot --userspec=1000:1000 "$bare" env HOME=/home/user PATH=/usr/bin:/bin bash -eux <<'TEXT'
cd
python3 -m venv venv
venv/bin/pip install -q --no-index --find-links wheels blitray
venv/bin/blitray render source/examples/spheres.toml -o command.pfm
venv/bin/pip install -q --no-index --find-links wheels --target elsewhere blitray
PYTHONPATH=elsewhere elsewhere/bin/blitray --version
venv/bin/python source/examples/python/spheres.py module.pfm cpu
source/run render source/examples/spheres.toml -o built.pfm
source/build/blitray --version
cmp command.pfm module.pfm
cmp command.pfm built.pfm
TEXT
echo "The wheel and ./run work without root."
