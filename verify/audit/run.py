"""The audit: check each selected claim, settle the verdicts, and record them."""

import signal
import threading
import time
from _thread import interrupt_main
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from functools import cache
from typing import Literal, get_args

from msgspec.structs import replace

from riskbounds.estimators.core.errors import InputError
from riskbounds.proofs import Claim, Context, Definition, Formula, Outcome
from riskbounds.proofs.claims import OutOfTime, Verdict, id_of, place_of
from riskbounds.proofs.language.typesetting import tex
from riskbounds.verify.audit.collect import Selection, select
from riskbounds.verify.audit.marked import Marked
from riskbounds.verify.records import (
    AuditResult,
    ClaimRecord,
    DefinitionRecord,
    SourceRecord,
    Step,
)

FALSE_ALARMS = 0.01
SHARES = 100  # A fixed share keeps a claim's verdict the same whatever is audited beside it.
SECONDS = {"symbolic": 60, "quick": 300, "full": 1800}


def _tex(formula: Formula, lead: str = "") -> str | None:
    if formula is None:
        return lead or None
    body = formula if isinstance(formula, Decimal) else tex(formula)
    return f"{lead} {body}".strip()


def record(claim: Claim, outcome: Outcome, seconds: float = 0.0) -> ClaimRecord:
    """The claim and an outcome of its check, as plain data."""
    witness = outcome.witness
    found = ClaimRecord(
        id=claim.id,
        verdict=outcome.verdict,
        own_verdict=outcome.verdict,
        uses=claim.premises,
        repair=id_of(claim.repair) if claim.repair else None,
        witness=None if witness is None else {str(s): str(v) for s, v in witness.items()},
        evidence=outcome.evidence,
        place=place_of(claim).strip(),
        text=claim.text,
        printed=_tex(claim.shown.conclusion, claim.lead),
        derived=None if outcome.derived is None else _tex(outcome.derived, claim.lead),
        given=[tex(hypothesis) for hypothesis in claim.shown.given],
        steps=[Step(text, _tex(formula)) for text, formula in outcome.steps],
        assumes=list(claim.assumes),
        supports=[id_of(theorem) for theorem in claim.supports],
        origin=claim.origin,
        consequence=claim.consequence,
        effect=claim.effect,
        exhibits=list(outcome.exhibits),
        seconds=round(seconds, 3),
    )
    return claim.located(found, outcome) if isinstance(claim, Marked) else found


_selected = cache(select)


def _load(targets: tuple[str, ...], first: Callable[[], object] | None) -> None:
    if first:
        first()
    _selected(targets)


def _check(targets: tuple[str, ...], name: str, context: Context, seconds: float) -> ClaimRecord:
    """Runs in a worker, which finds the claim again: checkers need not be picklable."""
    return checked(_selected(targets).graph.claims[name], context, seconds)


@contextmanager
def _warned_after(seconds: float) -> Iterator[None]:
    """Raises `OutOfTime` within the block, so that a check can end before its worker is killed."""

    def interrupt(*_: object) -> None:
        raise OutOfTime

    before = signal.signal(signal.SIGABRT, interrupt)
    timer = threading.Timer(seconds, interrupt_main, [signal.SIGABRT])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        signal.signal(signal.SIGABRT, before)


def checked(claim: Claim, context: Context, seconds: float) -> ClaimRecord:
    """The record of the claim's own check, however that ends."""
    start = time.perf_counter()
    try:
        with _warned_after(0.9 * seconds):
            outcome = claim.check(claim, context)
        if not isinstance(outcome, Outcome) or outcome.verdict not in get_args(Verdict):
            raise TypeError(f"a check must return an Outcome with a verdict, not {outcome!r}")
        return record(claim, outcome, time.perf_counter() - start)
    except OutOfTime:
        return record(claim, Outcome("open", f"The check ran past its limit of {seconds:g} s."))
    except InputError as error:
        return record(claim, Outcome("open", f"It could not be checked: {error}"))
    except (Exception, SystemExit) as error:
        return record(claim, Outcome("open", f"The check raised {type(error).__name__}: {error}"))


def _conclusion(claims: Sequence[ClaimRecord]) -> str:
    counts = Counter(claim.verdict for claim in claims)
    tally = ", ".join(f"{counts[v]} {v}" for v in get_args(Verdict) if counts[v])
    sentence = f"{len(claims)} claim{'s' * (len(claims) != 1)}: {tally}."
    changed = [c.place for c in claims if c.verdict == "refuted" and c.consequence == "theorem"]
    if changed:
        sentence += f" Must change as printed: {', '.join(dict.fromkeys(changed))}."
    return sentence


def _definition(item: Definition) -> DefinitionRecord:
    return DefinitionRecord(item.id, place_of(item), item.text, _tex(item.printed, item.lead))


def _settled(selection: Selection, own: dict[str, ClaimRecord]) -> list[ClaimRecord]:
    final = selection.graph.settle({k: Outcome(r.verdict, r.evidence) for k, r in own.items()})
    records = []
    for claim in selection.claims:
        outcome = final[claim.id]
        settled = replace(own[claim.id], verdict=outcome.verdict, evidence=outcome.evidence)
        if outcome.verdict != "refuted":  # What a refutation would have meant does not apply.
            settled = replace(settled, consequence=None, effect="")
        records.append(settled)
    return records


def conclude(selection: Selection, own: dict[str, ClaimRecord]) -> AuditResult:
    """The result, from each claim's record of its own check."""
    claims = _settled(selection, own)
    simulated = sum(claim.simulated for claim in selection.claims)
    note = (
        f"{simulated} claims are finite statements about computed or simulated figures. The "
        f"chance that simulation refutes any true one is held under {FALSE_ALARMS:.0%}."
    )
    papers = {claim.id.split("/")[0] for claim in claims if claim.file}
    return AuditResult(
        title=f"Audit of {', '.join(selection.targets) or 'the built-in sources'}",
        conclusion=_conclusion(claims),
        notes=[note] * (simulated > 1) + [s.note for s in selection.sources if s.prefix in papers],
        claims=claims,
        definitions=[_definition(item) for item in selection.definitions],
        sources=[SourceRecord(s.prefix, s.title, s.note) for s in selection.sources],
    )


def audit(
    *targets: str,
    depth: Literal["quick", "full"] = "quick",
    seed: int = 0,
    jobs: int | None = None,
    time_limit: float | None = None,
    simulations: bool = True,
    progress: Callable[[int, int], None] = lambda done, total: None,
    in_worker: Callable[[], object] | None = None,
) -> AuditResult:
    """Check claims, each in a worker process.

    A check that raises, crashes or outlasts its time limit is `open`.

    Args:
        targets: Id prefixes, and paths of .tex or .py files. By default, every built-in claim.
        depth: The size of the simulations, "quick" or "full".
        seed: The seed of the simulations.
        jobs: The number of workers, which changes no figure. By default, one for each core.
        time_limit: Seconds for one check. By default 60, and more for a simulation.
        simulations: If off, each simulated claim is `open`.
        progress: Called with the number of checks done, and their total.
        in_worker: What each worker calls first, if any simulation is to run.

    Returns:
        An `AuditResult`, with the chosen claims and all that they rest on.

    >>> audit("holder/balance/rate").claims[-1].verdict
    'proved'
    """
    from joblib import cpu_count  # Not at the top, which `riskbounds check` imports too.

    from riskbounds.verify.audit.workers import Call, isolated

    targets, jobs = tuple(map(str, targets)), jobs or cpu_count()
    selection = select(targets)
    simulated = [claim for claim in selection.claims if claim.simulated]
    skipped = Outcome("open", "Simulations were turned off.")
    own = {} if simulations else {claim.id: record(claim, skipped) for claim in simulated}
    # The simulated claims of one module share their studies, so they go to one worker, first.
    batches: dict[str, list[Claim]] = defaultdict(list)
    for claim in simulated if simulations else ():
        batches[selection.homes[claim.id]].append(claim)
    alpha = FALSE_ALARMS / max(SHARES, len(simulated))
    context = Context(depth, seed, max(1, jobs // max(1, len(batches))), alpha)
    batches |= {claim.id: [claim] for claim in selection.claims if not claim.simulated}

    def call(claim: Claim) -> Call:
        seconds = time_limit or SECONDS[depth if claim.simulated else "symbolic"]
        return Call(claim.id, _check, (targets, claim.id, context, seconds), seconds)

    calls = [[call(claim) for claim in batch] for batch in batches.values()]
    progress(len(own), len(selection.claims))
    first = in_worker if simulated and simulations else None
    prepare = Call("", _load, (targets, first), SECONDS["quick"])
    for done, result in isolated(calls, prepare, jobs):
        if isinstance(result, BaseException):
            late = isinstance(result, TimeoutError)
            fate = f"ran past its limit of {done.seconds:g} s" if late else "ended its process"
            result = record(selection.graph.claims[done.key], Outcome("open", f"The check {fate}."))
        own[done.key] = result
        progress(len(own), len(selection.claims))

    options = {"targets": list(targets), "depth": depth, "simulations": simulations}
    return replace(conclude(selection, own), options=options, seed=seed)
