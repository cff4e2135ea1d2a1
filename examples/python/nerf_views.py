"""Views of a model from random directions, a world each, with a NeRF transforms.json. It needs Pillow."""

import argparse
import json
from pathlib import Path

import numpy as np
from PIL import Image

import blitray

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("model", type=Path)
for name, default in (("views", 100), ("size", 800), ("samples", 128)):
    parser.add_argument(f"--{name}", type=int, default=default)
options = parser.parse_args()
options.folder.mkdir(parents=True, exist_ok=True)

scene = blitray.Scene()
scene.add_model(options.model)
scene.settings = scene.settings.replace(width=options.size, height=options.size, backdrop=blitray.Backdrop.TRANSPARENT)
scene.frame()
centre = np.array(scene.cameras[0].target)
distance = np.linalg.norm(centre - scene.cameras[0].position)

# NeRF's cameras look along -Z with +Y up, as blitray's do. These are above the model's middle.
back = np.random.default_rng(0).normal(size=(options.views, 3))
back[:, 1] = abs(back[:, 1])
back /= np.linalg.norm(back, axis=1, keepdims=True)
right = np.cross((0, 1, 0), back)
right /= np.linalg.norm(right, axis=1, keepdims=True)
poses = np.tile(np.eye(4), (options.views, 1, 1))
poses[:, :3] = np.stack([right, np.cross(back, right), back, centre + distance * back], axis=-1)

batch = blitray.Batch(scene, worlds=options.views)
batch.set_cameras(0, pose=poses)
pictures = np.asarray(batch.render(options.samples, [blitray.Layer.DISPLAY])[blitray.Layer.DISPLAY])

frames = []
for i, pose in enumerate(poses):
    frames.append({"file_path": f"r_{i:03}.png", "transform_matrix": pose.tolist()})
    Image.fromarray(pictures[i, 0]).save(options.folder / f"r_{i:03}.png")
focal, middle = float(scene.camera_matrices()[0][0, 0]), options.size / 2
lens = {"w": options.size, "h": options.size, "fl_x": focal, "fl_y": focal, "cx": middle, "cy": middle}
transforms = {"camera_angle_x": 2 * float(np.arctan(middle / focal)), **lens, "frames": frames}
(options.folder / "transforms.json").write_text(json.dumps(transforms, indent=2))
