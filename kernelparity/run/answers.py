"""Judging the answers that a target recorded for exported vectors."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import msgspec
from msgspec.structs import replace

from kernelparity.backends.protocol import PROTOCOL, Greeting, Reply, outcome_of
from kernelparity.capabilities import Capabilities
from kernelparity.cases import Outcome
from kernelparity.encoding import decode_case
from kernelparity.errors import CannotRun
from kernelparity.files.reading import blaming
from kernelparity.files.vectors import Vector, expected_of, numbered_lines, read_vectors
from kernelparity.ops.registry import find_op
from kernelparity.reports.merge import Bundle, merge
from kernelparity.reports.model import Identity, Result
from kernelparity.run.findings import bundle_of
from kernelparity.run.settings import Settings
from kernelparity.search.survey import Survey
from kernelparity.search.triage import triage
from kernelparity.search.trials import Skip, Trial, fit


def judge_answers(vectors_path: Path, answers_path: Path, op_files: Sequence[str]) -> Bundle:
    """The target cannot be asked again, so nothing is shrunk. A gap makes the report partial."""
    by_op: defaultdict[str, list[tuple[str, Vector]]] = defaultdict(list)
    for where, vector in read_vectors(vectors_path):
        by_op[vector.op].append((where, vector))
    vectors = [vector for pairs in by_op.values() for _, vector in pairs]
    ids = {vector.id for vector in vectors}
    if (
        not vectors
        or len(ids) < len(vectors)
        or any(v.origin != vectors[0].origin for v in vectors)
    ):
        raise CannotRun(f"{vectors_path} must hold the vectors of one export. Export it again.")
    origin, backend = vectors[0].origin, str(answers_path)
    greeting, answers = _read_answers(answers_path, ids)
    settings = Settings(
        backends=(backend,),
        ops=tuple(by_op),
        op_files=tuple(op_files),
        oracle="tensorflow",
        seed=origin.seed,
        profile=origin.profile,
        tier=origin.tier,
    )
    frame = settings.empty_report(origin.oracle)
    frame = replace(
        frame,
        run=replace(frame.run, cases=None),
        partial=len(vectors) < origin.count,
        backends={
            backend: Identity(greeting.name, greeting.versions) if greeting else Identity(backend)
        },
    )
    bundles = []
    for name, pairs in by_op.items():
        capabilities = greeting.ops.get(name) if greeting else Capabilities()
        if capabilities is None:
            absent = Result(backend=backend, op=name, implemented=False)
            bundles.append(Bundle(replace(frame, results=[absent]), {}))
            continue
        op = find_op(name, op_files)
        survey = Survey(backend, op, op.judge(origin.profile, capabilities))
        for where, vector in pairs:
            with blaming(where):
                _record(survey, vector, answers.get(vector.id))
        report = replace(frame, partial=frame.partial or survey.counts["abandoned"] > 0)
        bundles.append(bundle_of(report, survey, triage(survey, [], None), 0.0))
    return merge(bundles)


def _record(survey: Survey, vector: Vector, actual: Outcome | None) -> None:
    case = decode_case(vector)
    question = fit(survey.op, survey.judge, case, expected_of(vector))
    if isinstance(question, Skip):
        survey.skip(question)
    elif actual is None:
        survey.counts["abandoned"] += 1
    else:
        survey.record(Trial(question, actual, survey.judge), partial(decode_case, vector))


def _read_answers(path: Path, ids: set[int]) -> tuple[Greeting | None, dict[int, Outcome]]:
    """Replies of the protocol, in any order, perhaps after a greeting."""
    greeting, answers = None, dict[int, Outcome]()
    for where, line in numbered_lines(path):
        with blaming(where):
            if not (greeting or answers) and "protocol" in msgspec.json.decode(line, type=dict):
                greeting = msgspec.json.decode(line, type=Greeting)
                if greeting.protocol != PROTOCOL:
                    raise ValueError(f"it speaks protocol {greeting.protocol}, not {PROTOCOL}")
                continue
            reply = msgspec.json.decode(line, type=Reply)
            if reply.id in answers or reply.id not in ids:
                problem = "is answered twice" if reply.id in answers else "is not among the vectors"
                raise ValueError(f"the id {reply.id} {problem}. Record the answers again")
        try:
            answers[reply.id] = outcome_of(reply)
        except ValueError as error:
            answers[reply.id] = Outcome("malformed", message=str(error))
    return greeting, answers
