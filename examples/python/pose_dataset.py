"""Pictures of models in random poses and light, with COCO's labels and each model's pose. It needs Pillow."""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import blitray
from blitray import Collider, Environment, EnvironmentType, Layer, Light, Material

SKIES = [Environment(type=EnvironmentType.SKY, sun_elevation=degrees) for degrees in (15, 40, 70)]


def make_scene(models: list[Path]) -> tuple[blitray.Scene, list[int]]:
    """Each model is a metre across, around the origin of a group. Returns the groups."""
    scene = blitray.Scene()
    scene.cameras[0] = blitray.Camera(position=(0, 2.5, 3.5), target=(0, 0.5, 0))
    scene.colliders.append(Collider(shape=blitray.Shape.PLANE, material=scene.materials.append(Material(), "floor")))
    scene.lights.append(Light(), "lamp")
    groups = []
    for category, model in enumerate(models, 1):
        groups.append(scene.colliders.append(Collider(shape=blitray.Shape.GROUP, semantic_id=category)))
        root = scene.add_model(model)
        low, high = scene.bounds(root)
        scale = 1 / float(np.linalg.norm(high - low))
        scene.colliders.update(root, parent=groups[-1], scale=[scale] * 3, position=-scale * (low + high) / 2)
    return scene, groups


def randomise(batch: blitray.Batch, groups: list[int], random: np.random.Generator) -> NDArray[Any]:
    """Returns the groups' matrices, as (worlds, groups, 4, 4)."""
    worlds = batch.shape[0]
    poses = np.tile(np.eye(4), (worlds, len(groups), 1, 1))
    turns = np.linalg.qr(random.normal(size=(worlds, len(groups), 3, 3)))[0]
    poses[..., :3, :3] = turns * np.linalg.det(turns)[..., None, None]
    poses[..., :3, 3] = random.uniform((-1, 0.5, -1), (1, 1, 1), (worlds, len(groups), 3))
    batch.set_poses(groups, poses)
    batch.set_materials("floor", color=random.uniform(0.05, 0.6, (worlds, 3)), roughness=random.random(worlds))
    batch.set_lights(
        "lamp", position=random.uniform((-3, 2, -3), 3, (worlds, 3)), intensity=random.uniform(0, 9, (worlds, 3))
    )
    batch.set_skies(index=random.integers(len(SKIES) + 1, size=worlds), rotate=random.uniform(0, 360, worlds))
    return poses


def run_lengths(mask: NDArray[Any]) -> dict[str, Any]:
    """COCO's uncompressed form: column by column, starting outside the mask."""
    edges = np.flatnonzero(np.diff(mask.T.ravel().astype(int), prepend=0))
    return {"size": list(mask.shape), "counts": np.diff([0, *edges, mask.size]).tolist()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("models", type=Path, nargs="+")
    for name, default in (("images", 1024), ("worlds", 256), ("size", 256), ("samples", 32)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)

    scene, groups = make_scene(options.models)
    batch = blitray.Batch(scene, options.worlds, (options.size, options.size), skies=SKIES)
    k, world_to_camera = (matrices[0, 0] for matrices in batch.camera_matrices())
    random = np.random.default_rng(0)
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    while len(images) < options.images:
        poses = randomise(batch, groups, random)
        frames = batch.render(options.samples, [Layer.DENOISED_DISPLAY, Layer.INSTANCE], seed=len(images), boxes=True)
        pictures, instances, boxes = (np.asarray(array)[:, 0] for array in (*frames.values(), frames.boxes))
        for world in range(min(options.worlds, options.images - len(images))):
            name = f"{len(images):06}.png"
            Image.fromarray(pictures[world, ..., :3]).save(options.folder / name)
            for i, group in enumerate(groups):
                root = group + 1
                instance = scene.instance_id(root)
                left, top, right, bottom = boxes[world, np.searchsorted(batch.instance_ids, instance)].tolist()
                mask = instances[world, ..., 0] == instance
                if right > left:
                    annotations.append(
                        {
                            "id": len(annotations) + 1,
                            "image_id": len(images),
                            "category_id": i + 1,
                            "bbox": [left, top, right - left, bottom - top],
                            "area": int(mask.sum()),
                            "segmentation": run_lengths(mask),
                            "iscrowd": 0,
                            "model_to_camera": (world_to_camera @ poses[world, i] @ scene.world_matrix(root)).tolist(),
                        }
                    )
            images.append(
                {"id": len(images), "file_name": name, "width": options.size, "height": options.size, "K": k.tolist()}
            )
    categories = [{"id": i, "name": model.stem} for i, model in enumerate(options.models, 1)]
    coco = {"images": images, "annotations": annotations, "categories": categories}
    (options.folder / "annotations.json").write_text(json.dumps(coco))


if __name__ == "__main__":
    main()
