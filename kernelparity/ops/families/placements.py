"""Boxes and projective transforms. Many are exact in binary, so that ties and edges are judged."""

import numpy as np

from kernelparity.core.cases import Array
from kernelparity.generation.draw import Draw
from kernelparity.generation.numbers import Rng
from kernelparity.generation.shapes import Shape

BOXES = ("whole", "flipped", "eighths", "inside", "past the edge", "barely outside", "anywhere")
TRANSFORMS = (
    "identity", "shift", "half-pixel shift", "far shift", "flip", "fit", "binary affine",
    "rotation", "horizon", "perspective",
)  # fmt: skip
# For sweeps of long images: the identity, but for terms so small that a port may take them for 0.
SLIGHT_TRANSFORMS = ("slight shift", "slight scale", "slight shear", "slight perspective")
# How far those move the farthest pixel. At 2,000 pixels it is still many times float32's rounding.
_SLIGHT_PIXELS = 1 / 64


def boxes(draw: Draw, count: int) -> Array:
    """Rows of (y1, x1, y2, x2), of the kind that is picked as `corners`."""
    kind, rng = draw.pick("corners", (*BOXES, "mixed", "mixed")), draw.rng
    if kind != "mixed":
        return _boxes(kind, rng, count).astype(np.float32)
    kinds = np.array([_boxes(kind, rng, count) for kind in BOXES], np.float32)
    return np.asarray(kinds[rng.integers(len(BOXES), size=count), np.arange(count)])


def _boxes(kind: str, rng: Rng, count: int) -> Array:
    whole: Array = np.tile([0.0, 0, 1, 1], (count, 1))
    match kind:
        case "whole":
            return whole
        case "flipped":
            return whole[:, rng.choice([[2, 1, 0, 3], [0, 3, 2, 1], [2, 3, 0, 1]])]
        case "eighths":
            return rng.integers(0, 9, whole.shape) / 8
        case "inside":
            return np.asarray(np.abs(whole - rng.uniform(0, 0.4, whole.shape)))
        case "past the edge":
            return np.asarray(whole + rng.integers(-4, 5, whole.shape) / 8)
        case "nearly whole":
            return np.asarray(np.abs(whole - rng.uniform(0.5, 1, whole.shape) / 2**17))
        case "barely outside":
            return np.asarray(whole + rng.integers(-1, 2, whole.shape) / 2**14)
    return rng.uniform(-0.3, 1.3, whole.shape)


def transforms(draw: Draw, count: int, old: Shape, new: Shape) -> Array:
    """Rows of eight, of the kind picked as `transform`, between those heights and widths."""
    kind, rng = draw.pick("transform", TRANSFORMS), draw.rng
    # Each matrix takes (x, y, 1) of the result to the image.
    matrices, image, result = np.tile(np.eye(3), (count, 1, 1)), np.flip(old), np.flip(new)
    linear, shift, perspective = matrices[:, :2, :2], matrices[:, :2, 2], matrices[:, 2, :2]
    match kind:
        case "shift":
            shift += rng.integers(-(image // 2), image // 2 + 1, shift.shape)
        case "half-pixel shift":
            shift += rng.integers(-2, 1, shift.shape) + 0.5
        case "far shift":
            linear *= rng.choice([1.25, 1.75, 2.5], (count, 2, 1))
            shift += rng.integers(-12 * image, -4 * image, shift.shape) / 4
        case "flip":
            flipped = rng.integers(2, size=shift.shape)
            shift += flipped * (image - 1)
            linear *= 1 - 2 * flipped[..., None]
            linear[::2] = linear[::2, :, ::-1].copy()
        case "fit":
            linear *= (image / result)[:, None] * rng.uniform(0.9, 1, (count, 2, 1))
            shift += rng.uniform(-0.4, 0.4, shift.shape)
        case "binary affine":
            linear += rng.integers(-3, 4, linear.shape) / 4
            shift += rng.integers(-6, 7, shift.shape) / 4
        case "rotation" | "perspective":
            angle = rng.uniform(0, 2 * np.pi, count)
            cos, sin = np.cos(angle), np.sin(angle)
            linear[:] = np.transpose([[cos, sin], [-sin, cos]])
            shift += (image - 1) / 2 - linear @ ((result - 1) / 2)
            if kind == "perspective":
                perspective += rng.uniform(-0.3, 0.6, shift.shape) / result
        case "horizon":  # the divisor is 0 on a line of pixels, and negative past it
            perspective -= rng.choice([[0.25, 0], [0, 0.5], [0.25, 0.125]], count)
            shift -= rng.integers(0, 6, shift.shape)
        case _ if kind in SLIGHT_TRANSFORMS:
            slight = rng.choice([-1, 1], shift.shape) * rng.uniform(0.5, 1, shift.shape)
            slight *= _SLIGHT_PIXELS / max(new)
            if kind == "slight shift":
                shift += slight
            elif kind == "slight perspective":
                perspective += slight / max(new)
            else:
                linear[:, [0, 1], [0, 1] if kind == "slight scale" else [1, 0]] += slight
    return matrices.reshape(count, 9)[:, :8].astype(np.float32)
