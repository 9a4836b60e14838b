"""Looking for a fault in cases that the generator makes much as it made the failing ones.

Experiments stay close to one tiny case, and a batch may meet a fault only twice. Conditions from
those alone often name features that the failures share by chance.
"""

import random
from collections.abc import Iterator, Sequence

from kernelparity.generation.choices import GeneratedCase
from kernelparity.triage.evidence import could_show
from kernelparity.triage.harness import Harness
from kernelparity.triage.mismatches import Mismatch
from kernelparity.triage.trials import Trial, answer_bound

_TRIES, _MOST_LOST_PROCESSES = 64, 4
_SHARE_OF_CHOICES = 0.25
SMALL = 2**12  # elements


def failing_neighbours(harness: Harness, mismatches: Sequence[Mismatch]) -> Iterator[Trial]:
    """A neighbour that fails as the mismatches do becomes a source of further neighbours."""
    small = (mismatch.case for mismatch in mismatches if mismatch.size <= SMALL)
    parents = [case for case in small if isinstance(case, GeneratedCase)]
    if not parents or harness.comparator.capabilities.max_shapes:  # each would need compiling
        return
    symptom, seen, lost = mismatches[0].symptom, {case.key for case in parents}, 0
    chooser = random.Random(parents[0].key)
    for _ in range(_TRIES):
        parent = chooser.choice(parents)
        kept = {n: c for n, c in parent.choices.items() if chooser.random() > _SHARE_OF_CHOICES}
        case = parent.remade(kept, chooser.randrange)
        if not (case and harness.comparator.capabilities.admit(case)):
            continue
        if answer_bound(harness.op, case) > SMALL or case.key in seen:
            continue
        seen.add(case.key)
        if not (asked := harness.ask_if_time(case)) or not could_show(symptom, asked.regions):
            continue
        if (trial := harness.run(asked)).symptom == symptom:
            parents.append(case)
        if trial.symptom:
            yield trial
        if (lost := lost + trial.lost_process) == _MOST_LOST_PROCESSES:
            return
