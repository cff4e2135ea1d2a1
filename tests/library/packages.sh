#!/usr/bin/env bash
# Builds the .deb and the wheel from the last commit, deletes the sources, and uses both. It installs the .deb and
# removes it again, so run it as root in a container. Two more builds are too slow for CI.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"; apt-get remove -qq blitray' EXIT
cd "$scratch"

git clone -q "$root" source
source/run package
mv source/build-release/blitray_*.deb .
python3 -m venv venv
venv/bin/pip install -q "git+file://$scratch/source"
rm -rf source

apt-get install -qq ./blitray_*.deb
examples=/usr/share/blitray/examples
blitray --version
blitray render $examples/spheres.toml --device cpu -o deb.pfm
xvfb-run -a bash -c "blitray view $examples/spheres.toml & timeout 60 xdotool search --sync --name spheres && kill \$!"
cp $examples/python/spheres.py .
apt-get remove -qq blitray

venv/bin/python spheres.py wheel.pfm cpu
cmp deb.pfm wheel.pfm
venv/bin/blitray --version
echo "Both packages work."
