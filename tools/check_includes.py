"""Checks that includes point one way. Run it from the repository's root; it prints each that does not."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Each folder, and those that it builds on. It may include these, and whatever they may. Of two entries that hold a
# file, the longer counts.
BUILDS_ON: dict[str, list[str]] = {
    "kernels": [],
    "kernels/sampling": ["kernels"],
    "kernels/geometry": ["kernels/sampling"],
    "kernels/shading": ["kernels/geometry"],
    "kernels/bvh": ["kernels/shading"],
    "kernels/graph": ["kernels/shading"],
    "kernels/lights": ["kernels/graph"],
    "kernels/media": ["kernels/graph"],
    "kernels/film": ["kernels/shading"],
    "kernels/guide": ["kernels/film"],
    "kernels/caustics": ["kernels/geometry"],
    "kernels/integrator": ["kernels/lights", "kernels/media", "kernels/guide", "kernels/caustics"],
    "kernels/batch": ["kernels/integrator", "kernels/bvh"],
    "kernels/device": ["kernels/batch"],
    "src/scene": ["kernels/graph"],
    "src/edit": ["src/scene"],
    "src/formats": ["src/edit"],
    "src/vdb": ["src/scene"],
    "src/pack": ["src/scene", "kernels/integrator"],
    "src/accel": ["src/pack", "kernels/bvh"],
    "src/device": ["src/accel", "kernels/device"],
    "src/film": ["src/device"],
    "src/batch": ["src/film"],
    "src/session": ["src/film", "src/formats"],
    "src/abi": ["src/pack"],
    "src/api": ["src/abi", "src/batch", "src/session"],
    "src/console": ["src/session"],
    "src/cli": ["src/abi", "src/console"],
    "src/viewer": ["src/abi", "src/console"],
}

# What only these folders may include themselves, however much others build on it.
PRIVATE_TO: dict[str, list[str]] = {
    "kernels/bvh/": ["kernels/bvh", "kernels/batch", "kernels/device", "src/accel", "src/device"],
    "kernels/device/": ["kernels/device", "src/device"],
    "kernels/layout": ["src/abi"],
    "src/device/cpu/": ["src/device"],
    "src/device/cuda/": ["src/device", "src/api", "src/viewer"],
}


def folder_of(file: str) -> str | None:
    return max((folder for folder in BUILDS_ON if file.startswith(folder + "/")), key=len, default=None)


def reach(folder: str) -> set[str]:
    return {folder}.union(*(reach(lower) for lower in BUILDS_ON[folder]))


def may_include(folder: str, header: str) -> bool:
    owners = [folders for prefix, folders in PRIVATE_TO.items() if header.startswith(prefix)]
    return folder_of(header) in reach(folder) and all(folder in folders for folders in owners)


def faults(root: Path) -> Iterator[str]:
    for path in sorted(path for top in ("kernels", "src") for path in (root / top).rglob("*")):
        if path.suffix not in (".h", ".cpp", ".cu", ".cuh"):
            continue
        file = path.relative_to(root).as_posix()
        folder = folder_of(file)
        if folder is None or (folder == "kernels" and path.parent != root / folder):
            yield f"{file}: its folder is not in BUILDS_ON"
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            include = re.match(r'\s*#\s*include\s*["<]([^">]+)', line)
            bases = (path.parent, root / "src", root)
            found = [base / include[1] for base in bases if include and (base / include[1]).is_file()]
            header = found[0].resolve().relative_to(root).as_posix() if found else None
            if header and Path(header).parent != Path(file).parent and not may_include(folder, header):
                yield f"{file}:{number}: {folder} may not include {header}"


if __name__ == "__main__":
    lines = list(faults(Path.cwd().resolve()))
    sys.exit("\n".join(lines) if lines else 0)
