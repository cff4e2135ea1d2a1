# shellcheck shell=bash
# Sourced by ./run, which sets $root and has `say`. It gets the Debian or Ubuntu packages that are missing: with apt for
# a user who may, and otherwise unpacked into a folder of the checkout, where the compiler and CMake are told to look.
: "${root:?}"
unpacked=$root/build-packages

may_sudo() {
    command -v sudo >/dev/null && { sudo -n true 2>/dev/null || id -nG | grep -qwE 'sudo|admin|wheel'; }
}

use_unpacked() {
    [[ -f $unpacked/names && ${CMAKE_PREFIX_PATH:-} != "$unpacked"/* ]] || return 0
    local usr=$unpacked/root/usr libraries flags
    libraries=$usr/lib/$(uname -m)-linux-gnu
    flags="--sysroot=$unpacked/root"
    export PATH=$PATH:$usr/bin LD_LIBRARY_PATH=$libraries:$usr/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    export CMAKE_PREFIX_PATH=$usr PKG_CONFIG_PATH=$libraries/pkgconfig:$usr/share/pkgconfig
    export CFLAGS="$flags ${CFLAGS:-}" CXXFLAGS="$flags ${CXXFLAGS:-}" CUDAFLAGS="-Xcompiler=$flags ${CUDAFLAGS:-}"
    # An RPATH, unlike a RUNPATH, also finds the libraries' own libraries. So the programs run without ./run.
    export LDFLAGS="-Wl,--disable-new-dtags,-rpath,$libraries ${LDFLAGS:-}"
}

unpack_packages() {
    local tree=$unpacked/root deb link folder
    local apt=(apt-get -qq -o "Dir::State::Lists=$unpacked/lists" -o "Dir::Cache=$unpacked/cache" -o Debug::NoLocking=1)
    say "without root, unpacking into $unpacked: $*"
    mkdir -p "$unpacked/lists/partial" "$unpacked/cache/archives/partial" "$tree"/usr/{bin,lib,lib64}
    for folder in bin lib lib64; do ln -sfn "usr/$folder" "$tree/$folder"; done
    "${apt[@]}" update >&2
    "${apt[@]}" install --download-only --no-install-recommends "$@" >&2
    for deb in "$unpacked"/cache/archives/*.deb; do
        dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$tree"
    done
    find "$tree" -type l -lname '/*' -print0 | while IFS= read -rd '' link; do
        [[ ! -e $tree$(readlink "$link") ]] || ln -sfn "$tree$(readlink "$link")" "$link"
    done
    find "$tree" -type f -name '*.pc' -exec sed -i "s|=/usr|=$tree/usr|" {} +
    # They build on what is installed, so that is linked in beside them.
    for folder in usr/include "usr/lib/$(uname -m)-linux-gnu" "lib/$(uname -m)-linux-gnu" usr/lib/gcc lib64; do
        [[ ! -d /$folder ]] || cp -rsn "/$folder/." "$tree/$folder" 2>/dev/null || true
    done
    # As their own installation scripts would.
    [[ ! -e $tree/usr/bin/g++ ]] || ln -sfn g++ "$tree/usr/bin/c++"
    [[ ! -e $tree/usr/bin/gcc ]] || ln -sfn gcc "$tree/usr/bin/cc"
    printf '%s\n' "$@" >>"$unpacked/names"
    use_unpacked
}

install_missing() {
    if ! command -v apt-get >/dev/null; then
        [[ -f $root/build/build.ninja ]] || say "this is not Debian or Ubuntu, so install your system's forms of: $*"
        return
    fi
    local package missing=() as_root=()
    for package; do
        [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            grep -qsxF "$package" "$unpacked/names" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    if ((EUID != 0)); then
        may_sudo || { unpack_packages "${missing[@]}"; return; }
        as_root=(sudo)
    fi
    say "installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
    "${as_root[@]}" apt-get update -qq >&2
    # ImGui's back ends are among its documents, which container images leave out.
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
        -o 'Dpkg::Options::=--path-include=/usr/share/doc/libimgui-dev/*' "${missing[@]}" >&2
}

use_unpacked
