"""Small lopsided images and meshes for the generated scenes."""

import struct
import zlib

import numpy as np

# A bent sheet of 3 x 3 vertices. Its positions and UVs have no symmetry.
GRID = [
    (x - 1 + 0.2 * y, y - 1, 0.5 * (x == 1) + 0.2 * x * y, 0.1 + 0.4 * x, 0.05 + 0.3 * y + 0.1 * x)
    for y in range(3)
    for x in range(3)
]
TRIANGLES = [t for c in (0, 1, 3, 4) for t in ((c, c + 1, c + 4), (c, c + 4, c + 3))]


def write_png(file, texels):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    height, width, channels = texels.shape
    rows = b"".join(b"\0" + row.tobytes() for row in np.round(texels * 255).astype(np.uint8))
    header = struct.pack(">IIBBBBB", width, height, 8, {1: 0, 3: 2, 4: 6}[channels], 0, 0, 0)
    file.write_bytes(
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
    )


def write_pfm(file, texels):
    file.write_bytes(f"PF\n{texels.shape[1]} {texels.shape[0]}\n-1\n".encode() + texels[::-1].astype("<f4").tobytes())


def read_pfm(file):
    _, size, _, data = file.read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(data, "<f4").reshape(height, width, 3)[::-1]


def write_images(folder):
    v, u = (np.mgrid[0:32, 0:32] + 0.5) / 32
    colors = np.dstack([0.15 + 0.8 * u, 0.9 - 0.7 * v, 0.2 + 0.7 * u * v])
    write_png(folder / "colors.png", colors)
    write_png(folder / "alpha.png", np.dstack([colors, 1 - u]))
    write_png(folder / "coarse.png", colors[2::14, 2::14])
    write_png(folder / "height.png", np.dstack([0.2 + 0.4 * u + 0.3 * v * v]))
    tilt = np.dstack([0.5 * u - 0.1, 0.45 - 0.3 * v, np.ones_like(u)])
    write_png(folder / "normals.png", 0.5 + 0.5 * tilt / np.linalg.norm(tilt, axis=2, keepdims=True))
    write_pfm(folder / "sky.pfm", np.hstack([colors, colors[:, ::-1, ::-1]]) * 2)
    (folder / "ramp.spd").write_text("380 0.1\n520 0.7\n780 0.2\n")


def write_vol(file, voxels, low, high):
    header = b"VOL\3" + struct.pack("<5i6f", 1, *voxels.shape[2::-1], voxels.shape[3], *low, *high)
    file.write_bytes(header + voxels.astype("<f4").tobytes())


def write_grids_and_curves(folder):
    z, y, x = np.mgrid[0:1:5j, 0:1:11j, 0:1:14j]
    write_vol(folder / "density.vol", (x * x + 0.5 * y * z)[..., None], (-1, -0.8, -1), (0.9, 1, 1))
    write_vol(folder / "albedo.vol", np.stack([x, 1 - y, z], -1), (-1, -1, -1), (1, 1, 1))
    strands = [
        [
            (
                0.04 * i - 1 + 0.3 * np.sin(k + i),
                0.5 * k - 1.2,
                0.4 * np.cos(2 * i + k),
                0.02 * np.sin(0.63 * k) ** 2 + 0.001,
            )
            for k in range(6)
        ]
        for i in range(50)
    ]
    (folder / "curves.txt").write_text(
        "\n\n".join("\n".join(" ".join(map(str, p)) for p in each) for each in strands) + "\n"
    )


def write_meshes(folder):
    def obj(corner):
        lines = [f"v {x} {y} {z}" for x, y, z, *_ in GRID]
        lines += [f"vt {u} {v}" for *_, u, v in GRID if "/" in corner]
        lines += [f"vn {0.6 * x - 0.2} {-0.1 * x - 0.15} 1" for x, *_ in GRID if corner.count("/") == 2]
        return "\n".join(lines + ["s 1"] + ["f " + " ".join(corner.format(i + 1) for i in t) for t in TRIANGLES]) + "\n"

    (folder / "sheet.obj").write_text(obj("{0}/{0}"))
    (folder / "normals.obj").write_text(obj("{0}/{0}/{0}"))
    (folder / "bare.obj").write_text(obj("{0}"))
    header = ["ply", "format ascii 1.0", "element vertex 9", *(f"property float {name}" for name in "xyzuv")]
    header += ["element face 8", "property list uchar int vertex_indices", "end_header"]
    rows = [" ".join(map(str, row)) for row in GRID + [(3, *t) for t in TRIANGLES]]
    (folder / "sheet.ply").write_text("\n".join(header + rows) + "\n")

    def serialized(vertices):
        has_uvs_in_single_precision = 0x1002
        data = struct.pack("<I", has_uvs_in_single_precision) + b"sheet\0" + struct.pack("<QQ", 9, 8)
        data += vertices[:, :3].tobytes() + vertices[:, 3:].tobytes() + np.array(TRIANGLES, "<u4").tobytes()
        return struct.pack("<HH", 0x041C, 4) + zlib.compress(data)

    grid = np.array(GRID, "<f4")
    first, second = serialized(grid), serialized(grid * np.float32(0.6))
    (folder / "two.serialized").write_bytes(first + second + struct.pack("<QQI", 0, len(first), 2))
    (folder / "part.xml").write_text(
        '<scene version="3.0.0"><shape type="sphere"><float name="radius" value="$r"/></shape></scene>'
    )
