"""Non-maximum suppression. Each version adds arguments to the one before."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np

from kernelparity.comparison.subnormals import flushed, has_subnormals
from kernelparity.core.cases import Array, Case
from kernelparity.core.floats import widen
from kernelparity.core.regions import Regions, ladder
from kernelparity.generation.covering import each_pair, each_value
from kernelparity.generation.draw import Draw, Pins, PreferredDtype
from kernelparity.generation.shapes import BLOCK_SIDES
from kernelparity.ops.families.family import Family, halves
from kernelparity.ops.families.suppression_rule import least_score, parameter, rounded_overlaps
from kernelparity.ops.record import Quirk

_BAD_BOXES, _BAD_SCORES = "boxes that are not rows of 4", "scores that do not match the boxes"
_NO_SCALAR, _NEGATIVE_SIZE = "a parameter that is no scalar", "a negative max_output_size"
_BAD_THRESHOLD, _BAD_SIGMA = "an iou_threshold outside 0 to 1", "a negative soft_nms_sigma"
_PARAMETERS = ("max_output_size", "iou_threshold", "score_threshold", "soft_nms_sigma")
_COUNTS = (1, *[2, 3, 4] * 3, *[*range(5, 21)] * 2, *BLOCK_SIDES[:15], 0)
_SCENES = ("chain", "grid", "grid", "clusters", "clusters", "apart", "nested")
# Few boxes are selected from so few crowds, which keeps thousands of candidates cheap.
_CROWDS = 15
_CORNERS = (*["ordered"] * 4, "flipped in y", "flipped in x", "any order", "some without area")
_UNITS = (1.0, 1.0, 2**-4, 2**-12, 32.0)
# An IoU on a grid often equals one of these, and is exact when it does.
_THRESHOLDS = (0.5, 0.5, 0.25, 0.125, 0.75, 0.5 - 2**-19, 0.0, 1.0, 0.3183, 0.6931)
_CUTS = ("-infinity", "zero", "a low score", "the top")
_SIGMAS = (0.0, 0.0, 0.0, 0.0, 0.5, 0.25, 0.3, 1.0, 4.0)


def _boxes(draw: Draw, scores: Array) -> Array:
    """In float64, with the axes (box, corner, y or x)."""
    count = len(scores)
    scene, rng, index = draw.pick("scene", _SCENES), draw.rng, np.arange(count)[:, None]
    side = int(count**0.5) + 1
    first: Array
    size: Array
    if scene == "chain":  # each has an IoU of 1/2 with the next, and of 1/5 with the one after
        first, size = index * [0, 1], np.array([2, 3])
    elif scene == "grid":
        first, size = rng.integers(side, size=(count, 2)), rng.choice([1, 2, 2, 3, 4], (count, 2))
    elif scene == "clusters":
        centres = rng.uniform(0, 2 * side, (count // 4 + 1, 2))
        first = rng.choice(centres, count) + rng.normal(0, 0.4, (count, 2))
        size = rng.uniform(2, 4, (count, 2))
    elif scene == "apart":  # they touch, or lie diagonally apart
        first, size = np.hstack(np.divmod(index, side)) * 3, rng.integers(2, 4, (count, 2))
    elif scene == "crowds":  # boxes of like rank overlap, and the very last stands alone
        ranks = np.argsort(np.argsort(-widen(scores), kind="stable"))[:, None]
        crowd = ranks * _CROWDS // max(count - 1, 1)
        first, size = crowd * [0, 8] + rng.integers(2, size=(count, 2)), np.full((count, 2), 6)
    else:
        first, size = index * [0, 0], 2 ** rng.integers(4, size=(count, 2))
    corners = draw.pick("corners", _CORNERS)
    if corners == "some without area":
        size = size * (rng.random((count, 2)) < 0.7)
    boxes = np.stack([first, first + size], axis=1) - side * draw.chance("negative corners", 4)
    flips = {"flipped in y": [1.0, 0], "flipped in x": [0, 1.0], "any order": [0.5, 0.5]}
    flipped = rng.random((count, 1, 2)) < flips.get(corners, [0, 0])
    return np.asarray(np.where(flipped, boxes[:, ::-1], boxes) * draw.pick("unit", _UNITS), float)


def _most(case: Case) -> int:
    return int(case["max_output_size"].flat[0]) if case["max_output_size"].size else 0


def _broken_rules(case: Case) -> list[str]:
    boxes = case["boxes"]
    broken = {
        _BAD_BOXES: boxes.shape[1:] != (4,),
        _BAD_SCORES: case["scores"].shape != boxes.shape[:1],
        _NO_SCALAR: any(case[name].ndim for name in _PARAMETERS if name in case.inputs),
        _NEGATIVE_SIZE: _most(case) < 0,
        _BAD_THRESHOLD: not 0 <= parameter(case, "iou_threshold") <= 1,
        _BAD_SIGMA: not parameter(case, "soft_nms_sigma") >= 0,
    }
    return [rule for rule, held in broken.items() if held]


def _has_wild_numbers(case: Case) -> bool:
    sizes = np.abs(widen(case["boxes"]))
    is_tame = np.all((sizes == 0) | ((sizes > 2.0**-39) & (sizes < 2.0**61)))
    return not is_tame or any(has_subnormals(tensor) for _, tensor in case.tensors())


def _with(count: int, **pins: object) -> Pins:
    return {"boxes": count, "elements": 4 * count, **pins}


class _Suppression(Family):
    DATA = "scores"
    PARAMETERS = ("boxes", *_PARAMETERS)
    STYLES = (*["fractions"] * 4, *["positive"] * 4, "small", "small", "adjacent", "edges", "mixed")
    RULES: ClassVar[Sequence[str]] = (
        _BAD_BOXES, _BAD_SCORES, _NO_SCALAR, _NEGATIVE_SIZE, _BAD_THRESHOLD,
    )  # fmt: skip
    QUIRKS: ClassVar[Sequence[Quirk]] = (
        Quirk(
            "unordered-candidates",
            "An area can overflow or underflow float32, or a number is subnormal. A NaN IoU then "
            "breaks the order of TensorFlow's queue, and flushing makes ties.",
            _has_wild_numbers,
            is_open=True,
        ),
    )
    TYPICAL = _with(14)
    LARGE = (_with(131), _with(301, most=40))

    def valid(self, draw: Draw) -> Case:
        count = draw.pick("boxes", _COUNTS)
        (scores,), attrs = self.data(draw, (count,)), self.attrs(draw)
        scores, dtype = flushed(scores), scores.dtype
        roomy = [count, count, count + 1, count + 7] * 7
        roomy += [] if attrs.get("pad_to_max_output_size") else [2**31 - 1]
        most = draw.pick("most", [1, 2, 3, count // 2, count // 2, *roomy, 0])
        numbers = {"iou_threshold": draw.pick("threshold", _THRESHOLDS)}
        if "soft_nms_sigma" in self.names:
            numbers["soft_nms_sigma"] = draw.pick("sigma", _SIGMAS)
        if numbers.get("soft_nms_sigma"):
            # Few rounds and few ties, or else rounding would leave most of the order open.
            most = min(most, 6 if dtype == np.float16 else 70)
            scores = draw.rng.uniform(0.05, 1, count).astype(dtype)
        if "score_threshold" in self.names:
            ranked = np.sort(np.append(scores[~np.isnan(scores)], [] if count else 0))
            low, top = ranked[[len(ranked) // 3, -1]] if ranked.size else (0, 0)
            cuts = {"-infinity": -np.inf, "zero": 0, "a low score": low, "the top": top}
            numbers["score_threshold"] = cuts[
                draw.pick("cut", _CUTS[:1] * 8 + _CUTS[1:3] * 3 + _CUTS)
            ]
        inputs = {
            "boxes": np.clip(_boxes(draw, scores), -6e4, 6e4).reshape(count, 4).astype(dtype),
            "scores": scores,
            "max_output_size": np.array(most, np.int32),
        }
        # Both dtypes hold each threshold, so it does not matter in which a port compares.
        own = dtype if "soft_nms_sigma" in numbers else self.dtype(draw, "iou_threshold")
        for name in self.names[3:]:
            inputs[name] = np.array(numbers[name], dtype).astype(own).astype(dtype).astype(own)
        return Case(inputs, attrs)

    def breaking(self, rule: str, draw: Draw) -> Case:
        case = self.valid(draw)
        boxes, scores, other = case["boxes"], case["scores"], draw.chance("other form")
        if rule == _BAD_BOXES:
            return case.having(boxes=boxes[..., None] if other else boxes[:, :3])
        if rule == _BAD_SCORES:
            return case.having(
                scores=scores[:, None] if other else np.resize(scores, len(boxes) + 1)
            )
        if rule == _NO_SCALAR:
            name = draw.pick("listed", self.names[2:])
            return case.having(**{name: case[name].reshape(1)})
        name, stray = {
            _NEGATIVE_SIZE: ("max_output_size", -1),
            _BAD_THRESHOLD: ("iou_threshold", -0.25 if other else 1.25),
            _BAD_SIGMA: ("soft_nms_sigma", -0.5),
        }[rule]
        return case.having(**{name: np.array(stray, case[name].dtype)})

    def broken_rules(self, case: Case) -> Sequence[str]:
        return _broken_rules(case)

    def output_size(self, case: Case) -> int:
        most, pads = max(_most(case), 0), case.attrs.get("pad_to_max_output_size")
        return 2 * (most if pads else min(most, case["scores"].size)) + 1

    def sweeps(self) -> Iterator[Pins]:
        plain = {"sigma": 0.0, "cut": "-infinity", "T_threshold": PreferredDtype("float32")}
        whole = _with(24, **plain, most=24, values="fractions")
        for axes in (
            each_pair(scene=("chain", "grid", "nested"), threshold=(0.5, 0.5 - 2**-19, 0.0, 1.0)),
            each_pair(scene=("grid", "apart"), corners=_CORNERS[4:], threshold=(0.125, 0.0)),
            each_pair(unit=_UNITS[2:], dtype=self.dtypes, threshold=[0.5 - 2**-19], scene=["grid"]),
            each_pair(cut=_CUTS[1:], values=("sparse", "adjacent")),
            each_pair(order=("constant", "few", "sorted"), scene=("chain", "apart")),
            each_pair(most=(0, 1, 5, 31), pad_to_max_output_size=(False, True)),
        ):
            yield from self.sweep({**whole, **pins} for pins in axes)
        counts = each_value(n=(0, 1, *BLOCK_SIDES[3:], 1031), scene=("chain", "grid", "clusters"))
        sizes = [_with(turn["n"], most=turn["n"], scene=turn["scene"]) for turn in counts]
        sizes += [_with(301, most=301, scene="apart"), _with(4099, most=65), _with(70_003, most=9)]
        yield from self.sweep(sizes, **plain, values="fractions", threshold=0.25)
        yield from self.sweep([_with(301, most=301, scene="grid")], **plain, order="few")
        # A port that looks only at the best few thousand candidates misses the last crowds.
        crowds = [_with(n, most=1000, scene="crowds", corners="ordered") for n in (5003, 20_011)]
        yield from self.sweep(crowds, **plain, values="fractions", threshold=0.25)

    def regions(self, case: Case) -> Regions:
        boxes, scores = np.resize(case["boxes"], (case["boxes"].size // 4, 2, 2)), case["scores"]
        threshold = parameter(case, "iou_threshold")
        regions = ladder("candidates", "candidate{s}", len(boxes), 16) | {
            "boxes: no boxes": not len(boxes),
            "boxes: a flipped box": bool(np.any(boxes[:, 0] > boxes[:, 1])),
            "boxes: a box without area": bool(np.any(boxes[:, 0] == boxes[:, 1])),
            "boxes: a negative corner": bool(np.any(boxes < 0)),
            "values: ties in scores": np.unique(scores).size < scores.size,
            "limits: max_output_size 0": _most(case) == 0,
            "limits: max_output_size below the number of boxes": _most(case) < len(boxes),
            "limits: max_output_size above the number of boxes": _most(case) > len(boxes),
            "limits: iou_threshold 0": threshold == 0,
            "limits: iou_threshold 1": threshold == 1,
        }
        if "score_threshold" in self.names:
            regions["limits: a score at score_threshold"] = bool(
                np.any(scores == least_score(case))
            )
            regions["limits: a score below score_threshold"] = bool(
                np.any(scores < least_score(case))
            )
        return regions

    def simpler(self, case: Case) -> Iterator[Case]:
        count = len(case["scores"])
        singly = [np.arange(count) != box for box in range(count)] if count <= 16 else []
        for kept in *halves(count), slice(-1), slice(1, None), *singly:
            if count > 1:
                yield case.having(boxes=case["boxes"][kept], scores=case["scores"][kept])


def _is_soft(case: Case) -> bool:
    return parameter(case, "soft_nms_sigma") > 0


class _SoftSuppression(_Suppression):
    RULES = (*_Suppression.RULES, _BAD_SIGMA)
    QUIRKS = (
        *_Suppression.QUIRKS,
        Quirk(
            "rising-scores",
            "A negative score rises as it decays, but TensorFlow updates it too late to tell.",
            lambda case: (
                _is_soft(case)
                and bool(np.any((case["scores"] < 0) & (case["scores"] > least_score(case))))
            ),
            is_open=True,
        ),
    )

    def sweeps(self) -> Iterator[Pins]:
        yield from super().sweeps()
        soft = each_pair(sigma=(0.5, 0.3), threshold=(0.125, 1.0), cut=_CUTS[:3], most=(5, 30))
        yield from self.sweep({**_with(24, scene="clusters"), **pins} for pins in soft)
        yield from self.sweep([_with(67, most=67), _with(1031, most=20)], sigma=0.5, scene="grid")

    def regions(self, case: Case) -> Regions:
        return super().regions(case) | {
            "limits: soft_nms_sigma above 0": _is_soft(case),
            "limits: soft_nms_sigma 0": parameter(case, "soft_nms_sigma") == 0,
        }


_TOLERANCE = rounded_overlaps(is_valid=lambda case: not _broken_rules(case))
OPS = [
    _Suppression("NonMaxSuppressionV2", tolerance=_TOLERANCE).op(),
    _Suppression("NonMaxSuppressionV3", tolerance=_TOLERANCE).op(),
    _Suppression("NonMaxSuppressionV4", tolerance=_TOLERANCE).op(),
    _SoftSuppression("NonMaxSuppressionV5", tolerance=_TOLERANCE).op(),
]
