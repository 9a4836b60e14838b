"""Images that are read at the coordinates which boxes or projective transforms give."""

import math
from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np

from kernelparity.core.cases import Array, Case
from kernelparity.core.regions import Regions, ladder, one_of
from kernelparity.generation.covering import each_pair, each_value
from kernelparity.generation.draw import Draw, Pins
from kernelparity.ops.families.family import Family, halves
from kernelparity.ops.families.images import (
    BAD_RANK,
    BAD_SIZE,
    EMPTY_SIZE,
    NO_PIXELS,
    image_regions,
    lengths_of,
    shape_and_size,
    size_of,
    size_rules,
    sized,
    spoilt_images,
    spoilt_size,
    swept_sizes,
)
from kernelparity.ops.families.placements import (
    BOXES,
    SLIGHT_TRANSFORMS,
    TRANSFORMS,
    boxes,
    transforms,
)
from kernelparity.ops.families.warping_rule import CROPPED, TRANSFORMED
from kernelparity.ops.record import Quirk

_BAD_BOXES, _WILD_BOX = "boxes that do not match box_ind", "a box that is not finite"
_BAD_METHOD = "an unknown method"
_BAD_TRANSFORMS, _LISTED_FILL = "transforms of a wrong shape", "a fill_value that is no scalar"
_METHODS = (b"bilinear", b"nearest")
_MODES = {
    "interpolation": (b"NEAREST", b"BILINEAR"),
    "fill_mode": (b"CONSTANT", b"NEAREST", b"REFLECT", b"WRAP"),
}
_FILLS = (0.0, 7.0, 7.0, 100.0, -3.0, 2.75, -0.1, math.inf, math.nan)
# Along so long a side, a tiny term of a box or a transform moves a pixel visibly.
_STRIPS = (sized(1, 2, 2051, 1, 2, 2051), sized(1, 2051, 2, 1, 2051, 2))


def _merged(turns: Iterator[Pins]) -> Iterator[Pins]:
    """Spreads out the pins that each turn holds under `shape`."""
    return ({**turn["shape"], **{k: v for k, v in turn.items() if k != "shape"}} for turn in turns)


class _Crop(Family):
    DATA = "image"
    PARAMETERS = ("boxes", "box_ind", "crop_size")
    RULES = (BAD_RANK, NO_PIXELS, BAD_SIZE, EMPTY_SIZE, _BAD_BOXES, _WILD_BOX, _BAD_METHOD)
    QUIRKS = (
        Quirk(
            "box-index-error",
            "For a box_ind out of range, TensorFlow raises OutOfRange instead of InvalidArgument.",
            lambda case: bool(
                np.any((case["box_ind"] < 0) | (case["box_ind"] >= lengths_of(case["image"])[0]))
            ),
        ),
    )
    TYPICAL: ClassVar[Pins] = {**sized(3, 5, 7, 2, 5, 3), "boxes": 4, "corners": "mixed"}
    LARGE = (
        {**sized(2, 33, 35, 3, 17, 19), "boxes": 5, "corners": "mixed"},
        {**sized(3, 9, 17, 4, 5, 3), "boxes": 67, "corners": "mixed"},
    )

    def valid(self, draw: Draw) -> Case:
        shape, size = shape_and_size(draw)
        most = 2**13 // (math.prod(size) * shape[3])
        counts = [1] * 8 + [2, 3] * 7 + [4, 5, 6, 9, 17, 33, 0]
        count = draw.pick("boxes", [n for n in counts if n <= max(most, 1)]) if shape[0] else 0
        inputs = {
            **self.tensors(draw, shape),
            "boxes": boxes(draw, count),
            "box_ind": draw.rng.integers(max(shape[0], 1), size=count, dtype=np.int32),
            "crop_size": np.array(size, np.int32),
        }
        return Case(inputs, self.attrs(draw))

    def breaking(self, rule: str, draw: Draw) -> Case:
        case = self.valid(draw)
        if rule in (BAD_SIZE, EMPTY_SIZE):
            return case.having(crop_size=spoilt_size(rule, draw, case["crop_size"]))
        if rule == _BAD_METHOD:
            return case.having(method=b"bicubic")
        if rule in (BAD_RANK, NO_PIXELS):
            image = spoilt_images(rule, draw, case["image"])
            return case.having(image=image, box_ind=case["box_ind"] * 0)
        count = max(len(case["boxes"]), 1)
        corners, box_ind = boxes(draw, count), np.zeros(count, np.int32)
        if rule == _WILD_BOX:
            draw.plant(corners, np.nan if draw.chance("NaN corner") else np.inf)
        else:
            corners = corners[:, :3] if draw.chance("three columns") else np.tile(corners, (2, 1))
        return case.having(boxes=corners, box_ind=box_ind)

    def broken_rules(self, case: Case) -> Sequence[str]:
        image, corners, box_ind = case["image"], case["boxes"], case["box_ind"]
        fit = corners.shape == (*box_ind.shape, 4) or not (corners.size or box_ind.size)
        broken = {
            BAD_RANK: image.ndim != 4,
            NO_PIXELS: image.ndim == 4 and 0 in image.shape[1:3],
            _BAD_BOXES: not fit or (corners.ndim, box_ind.ndim) != (2, 1),
            _WILD_BOX: not np.isfinite(corners).all(),
            _BAD_METHOD: case["method"] not in _METHODS,
        }
        return [rule for rule, held in broken.items() if held] + size_rules(case["crop_size"])

    def output_size(self, case: Case) -> int:
        channels = lengths_of(case["image"])[3]
        return int(case["box_ind"].size) * math.prod(size_of(case["crop_size"])) * channels

    def sweeps(self) -> Iterator[Pins]:
        # With one more than a power of two, every coordinate is exact.
        exact = [sized(2, 5, 9, 2, 9, 5), sized(2, 4, 6, 3, 3, 9), sized(2, 4, 6, 1, 1, 1)]
        kinds = each_pair(shape=exact, corners=BOXES, method=_METHODS)
        yield from self.sweep(_merged(kinds), boxes=6, values="ordinary", extrapolation_value=7.0)
        sizes = each_value(shape=list(swept_sizes()), method=(*_METHODS, b"bilinear"))
        for pins in self.sweep(_merged(sizes), values="ordinary", corners="inside"):
            yield {**pins, "boxes": 1 if pins["elements"] > 2**13 and pins["batch"] == 1 else 9}
        many = [{**sized(3, 4, 5, 1, 2, 1), "boxes": n, "elements": 4 * n} for n in (257, 70_003)]
        yield from self.sweep(many, values="ordinary", corners="mixed")
        same = [sized(1, 5, 9, 2, 5, 9), sized(3, 5, 9, 2, 5, 9)]
        yield from self.sweep(same, values="ordinary", corners=("whole", "flipped"), boxes=3)
        yield from self.sweep(
            _STRIPS, values="ordinary", corners="nearly whole", boxes=1, method=b"bilinear"
        )
        yield from self.sweep(
            [self.TYPICAL], dtype=self.dtypes, method=_METHODS[1:], values="mixed"
        )

    def regions(self, case: Case) -> Regions:
        corners, size = np.resize(case["boxes"], (case["boxes"].size // 4, 2, 2)), case["crop_size"]
        return (
            image_regions(lengths_of(case["image"]), size_of(size), self.output_size(case))
            | ladder("boxes", "crop{s}", len(corners), 16)
            | {
                "boxes: no boxes": not len(corners),
                "boxes: a box that leaves the image": bool(np.any(np.abs(corners - 0.5) > 0.5)),
                "boxes: a corner on the image's edge": bool(np.any(np.abs(corners - 0.5) == 0.5)),
                "boxes: a flipped box": bool(np.any(corners[:, 0] > corners[:, 1])),
                "boxes: a box without area": bool(np.any(corners[:, 0] == corners[:, 1])),
                "boxes: a box_ind above 0": bool(np.any(case["box_ind"] > 0)),
            }
        )

    def simpler(self, case: Case) -> Iterator[Case]:
        corners, box_ind = case["boxes"], case["box_ind"]
        yield from (case.having(boxes=corners[h], box_ind=box_ind[h]) for h in halves(len(corners)))
        used, renumbered = np.unique(box_ind, return_inverse=True)
        if used.size and 0 <= used[0] <= used[-1] < len(case["image"]) > used.size:
            yield case.having(image=case["image"][used], box_ind=renumbered.astype(np.int32))


def _is_out_of_range(case: Case) -> bool:
    """Whether a float may be converted to an integer dtype that cannot hold it."""
    images, fill = case["images"], case["fill_value"]
    if images.dtype.kind not in "iu":
        return False
    limits, interpolates = np.iinfo(images.dtype), case["interpolation"] == b"BILINEAR"
    floats = np.append(images if interpolates else [], fill)
    margin = 1 - 2.0**-20 * (images.itemsize > 1)
    return not np.all((floats >= limits.min * margin) & (floats <= limits.max * margin))


class _Transform(Family):
    PARAMETERS = ("transforms", "output_shape", "fill_value")
    RULES = (BAD_RANK, BAD_SIZE, EMPTY_SIZE, _BAD_TRANSFORMS, _LISTED_FILL)
    QUIRKS = (
        Quirk(
            "unchecked-mode",
            "TensorFlow runs on with an interpolation or a fill_mode that it does not know.",
            lambda case: any(case[name] not in modes for name, modes in _MODES.items()),
        ),
        Quirk(
            "out-of-range-cast",
            "The fill, or a pixel that passes through float32, does not fit the integer dtype.",
            _is_out_of_range,
            is_open=True,
        ),
    )
    TYPICAL = sized(2, 5, 7, 2, 6, 5)
    LARGE = (sized(2, 33, 35, 3, 19, 37), sized(1, 37, 67, 1, 67, 65))

    def valid(self, draw: Draw) -> Case:
        (shape, size), attrs = shape_and_size(draw), self.attrs(draw)
        (images,), fill = self.data(draw, shape), _FILLS[draw.pick("fill", range(len(_FILLS)))]
        if images.dtype.kind in "iu":
            fill = (abs(fill) if images.dtype.kind == "u" else fill) if math.isfinite(fill) else 1
            if attrs["interpolation"] == b"BILINEAR" and images.itemsize > 1:
                images = np.clip(images, -(top := np.iinfo(images.dtype).max // 2), top)
        count = shape[0] if draw.chance("a transform for each image") else 1
        inputs = {
            "images": images,
            "transforms": transforms(draw, count, shape[1:3], size),
            "output_shape": np.array(size, np.int32),
            "fill_value": np.array(fill, np.float32),
        }
        return Case(inputs, attrs)

    def breaking(self, rule: str, draw: Draw) -> Case:
        case = self.valid(draw)
        one: Array = np.resize(case["transforms"], (1, 8))
        if rule == BAD_RANK:
            return case.having(images=spoilt_images(rule, draw, case["images"]), transforms=one)
        if rule == _LISTED_FILL:
            return case.having(fill_value=case["fill_value"].reshape(1))
        if rule == _BAD_TRANSFORMS:
            forms = {"a vector": (8,), "nine": (1, 9), "too many": (len(case["images"]) + 2, 8)}
            return case.having(transforms=np.resize(one, forms[draw.pick("form", list(forms))]))
        return case.having(output_shape=spoilt_size(rule, draw, case["output_shape"]))

    def broken_rules(self, case: Case) -> Sequence[str]:
        images = case["images"]
        broken = {
            BAD_RANK: images.ndim != 4,
            _BAD_TRANSFORMS: case["transforms"].shape not in ((1, 8), (lengths_of(images)[0], 8)),
            _LISTED_FILL: case["fill_value"].ndim,
        }
        return [rule for rule, held in broken.items() if held] + size_rules(case["output_shape"])

    def output_size(self, case: Case) -> int:
        batch, _, _, channels = lengths_of(case["images"])
        return batch * math.prod(size_of(case["output_shape"])) * channels

    def sweeps(self) -> Iterator[Pins]:
        # Larger than the image, so that a result shows several turns of each fill mode.
        wide = [{**sized(3, 4, 5, 2, 11, 13), "fill": 1, "a transform for each image": True}]
        hard = "half-pixel shift", "far shift", "horizon"
        yield from self.sweep(wide, transform=hard, **_MODES, values="ordinary")
        others = [kind for kind in TRANSFORMS if kind not in hard]
        kinds = each_value(transform=others * 2, interpolation=sorted(_MODES["interpolation"] * 9))
        yield from self.sweep(({**wide[0], **pins} for pins in kinds), values="ordinary")
        yield from self.sweep(swept_sizes(), transform="fit", values="ordinary")
        yield from self.sweep(
            _STRIPS, transform=SLIGHT_TRANSFORMS, interpolation=b"BILINEAR", fill=1
        )
        each_dtype = each_pair(dtype=self.dtypes, interpolation=_MODES["interpolation"])
        blended = {**wide[0], "transform": "binary affine", "fill_mode": b"CONSTANT", "fill": 5}
        yield from self.sweep(({**blended, **pins} for pins in each_dtype), values="ordinary")

    def regions(self, case: Case) -> Regions:
        rows = np.resize(case["transforms"], (case["transforms"].size // 8, 8))
        shape, size = lengths_of(case["images"]), size_of(case["output_shape"])
        regions = image_regions(shape, size, self.output_size(case)) | {
            "transforms: several transforms": len(rows) > 1,
            "transforms: one transform for several images": len(rows) == 1 < shape[0],
            "transforms: a perspective": bool(rows[:, 6:].any()),
            "transforms: a rotation or a shear": bool(rows[:, [1, 3]].any()),
            "transforms: a shift": bool(rows[:, [2, 5]].any()),
            "transforms: a point outside the image": _leaves_the_image(rows, shape[1:3], size),
            "transforms: a fraction in transforms": bool(np.any(rows != np.floor(rows))),
            "values: a fill_value other than 0": bool(case["fill_value"].any()),
        }
        for name, modes in _MODES.items():
            labels, mode = [mode.decode() for mode in modes], case[name].decode("latin-1")
            regions |= one_of("attributes", labels, mode, f"{name} {{}}")
        return regions

    def simpler(self, case: Case) -> Iterator[Case]:
        images, rows = case["images"], case["transforms"]
        for half in halves(len(rows)):
            yield case.having(images=images[half], transforms=rows[half])


@np.errstate(all="ignore")
def _leaves_the_image(transforms: Array, lengths: Sequence[int], size: Sequence[int]) -> bool:
    """The output's corners decide, since a transform with a positive divisor keeps it convex."""
    corners = np.array([(x, y, 1) for y in (0, size[0] - 1) for x in (0, size[1] - 1)])
    matrices = np.column_stack([transforms, np.ones(len(transforms))]).reshape(-1, 3, 3)
    x, y, depth = np.moveaxis(matrices @ corners.T, 1, 0)
    ends = [(length - 1) * depth for length in lengths]
    return not np.all((depth > 0) & (y >= 0) & (y <= ends[0]) & (x >= 0) & (x <= ends[1]))


OPS = [
    _Crop("CropAndResize", attrs={"extrapolation_value": _FILLS[:-1]}, tolerance=CROPPED).op(),
    _Transform("ImageProjectiveTransformV3", attrs=_MODES, tolerance=TRANSFORMED).op(),
]
