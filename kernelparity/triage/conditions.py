"""A fault's conditions: the fewest regions that tell its failing cases from passing ones."""

from collections.abc import Iterable, Sequence

import numpy as np

from kernelparity.core.measures import Bound, bound_named
from kernelparity.core.regions import REJECTED, rules_among
from kernelparity.triage.case_regions import PLAIN_LAYOUT, CaseRegions, RegionSet
from kernelparity.triage.evidence import Count, Evidence
from kernelparity.triage.symptoms import Symptom

# A batch's failures must be less likely than this to share a region by chance.
_CHANCE = 0.05
_FAR_MORE = 1.5  # times as often


def unchecked_rules(symptom: Symptom, regions: Iterable[str]) -> RegionSet:
    """Each rule that a port fails to enforce is a fault of its own, and so always a condition."""
    return rules_among(regions) if symptom.kind == "accepted" else frozenset()


def upper_bounds(regions: RegionSet, case: CaseRegions) -> RegionSet:
    bounds = (bound_named(region, case.sizes) for region in regions)
    return frozenset(bound.name for bound in bounds if bound and bound.relation != "more than")


def by_experiment(
    rows: Sequence[CaseRegions], experiments: Evidence, batch: Evidence, order: Sequence[str]
) -> RegionSet:
    """From variants of the failing `rows`. The batch decides only what they leave open."""
    shared = frozenset.intersection(*(row.names for row in rows))
    # A variant that breaks a further rule is refused for that, whatever else was changed in it.
    further = unchecked_rules(batch.symptom, order) - shared
    experiments = experiments.outside(frozenset([rule]) for rule in further)
    names = sorted(shared - {PLAIN_LAYOUT}, key=order.index, reverse=True)
    sizes = {m: [case.sizes[m] for case in experiments.failing] for m in rows[0].sizes}
    lower = [Bound(m, "more than", int(min(map(np.max, own))) - 1) for m, own in sizes.items()]
    upper = [Bound(m, "at most", int(max(map(np.min, own)))) for m, own in sizes.items()]
    for bounds in lower + upper, lower:
        candidates = names + [bound.name for bound in bounds if bound.limit >= 0]
        kept = _select(candidates, experiments, batch)
        # Larger variants may pass by chance. So under an upper bound most cases must fail, and
        # above it none may.
        inside, unbounded = batch.count(kept), batch.count(kept - {bound.name for bound in upper})
        if inside.failed >= inside.passed and inside.failed == unbounded.failed:
            break
    kept = _narrowed_by_batch(kept, names, experiments, batch)
    return _with_thresholds(kept, [bound for bound in bounds if bound.name in kept], experiments)


def _narrowed_by_batch(
    kept: RegionSet, names: Sequence[str], experiments: Evidence, batch: Evidence
) -> RegionSet:
    """Where most of the batch passes under `kept`, add a region in which far more of it fails.

    Either that region holds every failure, or some variant passed outside it. Failures outside are
    then looked into by themselves, since refusals and crashes often have several causes. Wrong
    values are not split that way: one fault of rounding fails at any rate from region to region.
    """
    whole, tried = batch.count(kept), experiments.count(kept)

    def decides(region: str) -> bool:
        inside, tried_inside = batch.count(kept | {region}), experiments.count(kept | {region})
        if (inside.failed, tried_inside.failed) == (whole.failed, tried.failed):
            return inside.failed > inside.passed and not _is_coincidence(inside, whole)
        is_needed = batch.symptom.kind != "value" and tried_inside.passed < tried.passed
        return is_needed and inside.rate > _FAR_MORE * whole.rate

    if whole.failed >= whole.passed:
        return kept
    narrower = [kept | {region} for region in names if decides(region)]
    return max(narrower, key=lambda regions: _fit(batch, regions), default=kept)


def by_counting(rows: Sequence[CaseRegions], batch: Evidence, order: Sequence[str]) -> RegionSet:
    """From the batch alone, where a case cannot be run again or does not fail every time."""
    shared = frozenset.intersection(*(row.touched for row in rows))
    candidates = sorted(shared - {PLAIN_LAYOUT}, key=order.index, reverse=True)
    kept = _select(candidates, batch, batch)
    kept = without_coincidences(kept, kept, batch)
    if batch.has_only_invalid_failures and REJECTED in shared:
        # A broken rule that all the failures share is no coincidence, however few they are.
        for broken in rules_among(shared), {REJECTED}:
            if broken and batch.count(kept | broken).failed == batch.count(kept).failed:
                return kept | broken
    return kept


def without_coincidences(regions: RegionSet, doubtful: RegionSet, batch: Evidence) -> RegionSet:
    """Without those of the `doubtful` that the batch's failures could well share by chance."""
    if batch.has_only_invalid_failures:
        doubtful = doubtful - rules_among(doubtful) - {REJECTED}
    for region in sorted(doubtful, key=lambda region: (batch.count([region]).passed, region)):
        if _is_coincidence(batch.count(regions), batch.count(regions - {region})):
            regions -= {region}
    return regions


def _is_coincidence(inside: Count, around: Count) -> bool:
    """The first failure is no evidence, since the region was chosen for it."""
    return inside.failed < 2 or (sum(inside) / sum(around)) ** (inside.failed - 1) > _CHANCE


def _select(candidates: Sequence[str], evidence: Evidence, batch: Evidence) -> RegionSet:
    """Add the region that best shuts out the passing cases, for as long as one does."""
    kept = required = unchecked_rules(batch.symptom, candidates)
    while True:
        whole, merits = evidence.count(kept), {}
        for region in candidates:
            inside = evidence.count(kept | {region})
            outside = Count(whole.failed - inside.failed, whole.passed - inside.passed)
            # Another fault may fail a case outside the region, but it must be half as rare there.
            if outside.passed and inside.failed and outside.rate <= inside.rate / 2:
                merits[region] = outside.passed / whole.passed - outside.failed / whole.failed
        if not merits:
            break
        best = [region for region, merit in merits.items() if merit == max(merits.values())]
        kept |= {max(best, key=lambda region: _fit(batch, kept | {region}))}
    for region in sorted(kept - required, key=candidates.index, reverse=True):
        if evidence.count(kept - {region}).passed == whole.passed:
            kept -= {region}
    return kept


def _fit(batch: Evidence, regions: RegionSet) -> tuple[int, int]:
    failed, passed = batch.count(regions)
    return failed, -passed


def _with_thresholds(kept: RegionSet, bounds: Sequence[Bound], experiments: Evidence) -> RegionSet:
    """A lower bound goes down to the largest size that passed. Two that meet become "exactly"."""
    for low in (bound for bound in bounds if bound.relation == "more than"):
        others = kept - {low.name}
        passed = [
            int(size)
            for case in experiments.passing
            for size in np.broadcast_to(case.sizes[low.measure], case.rows)[case.rows_in(others)]  # type: ignore[index]
            if size <= low.limit
        ]
        low = low._replace(limit=max(passed, default=low.limit))
        high = Bound(low.measure, "at most", low.limit + 1)
        only = high._replace(relation="exactly")
        kept = others - {high.name} | {only.name} if high.name in others else others | {low.name}
    return kept
