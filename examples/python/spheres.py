"""python spheres.py spheres.png [DEVICE]"""

import sys

import numpy as np

import blitray
from blitray import Collider, Material


def make_scene() -> blitray.Scene:
    scene = blitray.Scene()
    y, x = np.mgrid[:64, :64]
    tiles = scene.add_texture(np.where((x // 32 + y // 32) % 2 == 0, 220, 90).astype(np.uint8))
    y, x = np.mgrid[:3, :7]
    stripes = scene.add_texture(np.dstack([np.where(x % 2 == 0, 240, 30), 40 + 80 * y, 36 * x]).astype(np.uint8))
    scene.materials.extend(
        [
            Material(color=(1, 1, 1), color_texture=tiles),
            Material(color=(1, 1, 1), color_texture=stripes),
            Material(color=(1, 0.75, 0.25), metallic=1, roughness=0.25),
            Material(color=(1, 1, 1), transmission=1, roughness=0),
        ]
    )
    scene.colliders.extend(
        [
            Collider(material=0, shape=blitray.Shape.PLANE),
            Collider(material=1, position=(0, 1, 0)),
            Collider(material=2, position=(-2.25, 1, -0.5)),
            Collider(material=3, position=(1.75, 0.5, 1), radius=0.5),
        ]
    )
    scene.settings = scene.settings.replace(width=320, height=160, spp=16)
    return scene


def main(file: str = "spheres.png", device: str = "auto") -> None:
    renderer = blitray.Renderer(make_scene(), device)
    print("mean colour:", renderer.render().mean(axis=(0, 1)))
    renderer.save(file)


if __name__ == "__main__":
    main(*sys.argv[1:])
