"""How noisy a renderer's pictures are, from two seeds."""

import numpy as np


def scale_of(picture):
    """What brings its 75th percentile to 0.3, as an exposure would; or its mean, if most of it is black."""
    return 0.3 / (np.percentile(picture, 75) or np.mean(picture))


def relative_errors(pictures, mean):
    """The mean of the variance over (mean² + 0.01): without its worst 0.1% of values, and with them."""
    a, b, r = (np.asarray(each, "f8") * scale_of(mean) for each in (*pictures, mean))
    values = np.sort(((a - b) ** 2 / 2 / (r**2 + 0.01)).ravel())
    return [float(values[: -len(values) // 1000].mean()), float(values.mean())]


def compared(runs):
    """Takes each renderer's two pictures and their seconds. blitray's mean stands for the true picture."""
    mean = np.mean(runs["blitray"][0], axis=0, dtype="f8")
    return {
        name: {
            "errors": relative_errors(pictures, mean),
            "seconds": float(np.mean(seconds)),
            "mean": float(np.mean(pictures, dtype="f8") / mean.mean() - 1),
        }
        for name, (pictures, seconds) in runs.items()
    }


def gains(row, peer):
    """How many times as long the peer needs for the same error, were that to fall as one over the time."""
    own, other = row["blitray"], row[peer]
    return [e * other["seconds"] / (f * own["seconds"]) for e, f in zip(other["errors"], own["errors"], strict=True)]
