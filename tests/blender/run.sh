#!/usr/bin/env bash
# Runs a script of this folder in the Python that has bpy: BLITRAY_BLENDER, or that of `./run blender`.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
python=${BLITRAY_BLENDER:-${XDG_DATA_HOME:-$HOME/.local/share}/blitray/blender/bin/python}
if [[ $python != *python* ]] || ! command -v "$python" >/dev/null; then
    echo "There is no Python with bpy; ./run blender installs one." >&2
    exit 77
fi
export BLITRAY_BUILD=${BLITRAY_BUILD:-$here/../../build}
export BLITRAY_LIBRARY=${BLITRAY_LIBRARY:-$BLITRAY_BUILD/libblitray.so}
export PYTHONPATH=$here/../../bindings/python:$here/../../integrations/blender
exec "$python" -B "$here/$1" "${@:2}"
