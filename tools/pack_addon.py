"""Packs the Blender add-on and a wheel into one zip, which Blender installs as an extension."""

import argparse
import zipfile
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[1] / "integrations/blender/blitray_engine"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    wheel = parser.parse_args().wheel
    version = wheel.name.split("-")[1]
    manifest = (SOURCES / "blender_manifest.toml").read_text() + f'version = "{version}"\nwheels = ["./{wheel.name}"]\n'
    target = wheel.with_name(f"blitray-blender-{version}.zip")
    with zipfile.ZipFile(target, "w") as archive:
        archive.writestr("blender_manifest.toml", manifest)
        archive.write(wheel, wheel.name)
        for file in sorted(SOURCES.rglob("*.py")):
            archive.write(file, file.relative_to(SOURCES))
    print(target)


if __name__ == "__main__":
    main()
