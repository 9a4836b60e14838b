"""A finding's title: what goes wrong, and with which inputs."""

import re

from kernelparity.core.cases import AT_EXIT, AT_LOAD
from kernelparity.core.regions import INVALID, REJECTED, region_label, rules_among
from kernelparity.reports.model import Finding
from kernelparity.reports.verbs import verb_of
from kernelparity.reports.wording import listed

# The verb tells whether TensorFlow accepts the call, and nearly any fault needs some elements.
_GOES_WITHOUT_SAYING = re.compile(r"oracle: |shape: some elements$|[^:]+: more than 0 ")


def title(
    finding: Finding, *, several_outputs: bool, detail: str, oracle: str = "TensorFlow"
) -> str:
    first, *others = finding.conditions or [[]]
    shared = [region for region in first if all(region in other for other in others)]
    needed = [region for region in shared if not _GOES_WITHOUT_SAYING.match(region)]
    if finding.kind == "accepted":
        broken = [region for region in (*needed, *finding.regions) if region.startswith(INVALID)]
        needed = [region for region in needed if region not in broken[:1]]
        what = region_label(broken[0]) if broken else "an input"
        text = f"accepts {what} that {oracle} rejects{',' if needed else ''}"
    elif detail == AT_LOAD:
        text = f"{'crashes as it loads' if finding.kind == 'crashed' else 'cannot load'} its model"
    else:
        text = verb_of(finding)
        text += f" in {finding.output}" if finding.output and several_outputs else ""
    if finding.kind != "accepted" and REJECTED in shared and not rules_among(shared):
        text += f" on an input that {oracle} rejects{',' if needed else ''}"
    text += " as it exits" if detail == AT_EXIT else ""
    text += f" with {listed(list(map(region_label, needed)))}" if needed else ""
    text += ", after an earlier call" if finding.earlier else ""
    text += ", now and then" if finding.flaky else ""
    return text + (f", unlike the known {finding.differs_from}" if finding.differs_from else "")
