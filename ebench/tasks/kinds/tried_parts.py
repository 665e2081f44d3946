"""Whether each of an author's parts runs, and gives a task."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random

from ebench.domain import Problem
from ebench.domain.names import identifiers
from ebench.domain.parts import Part, Want
from ebench.environment import Environment
from ebench.tasks.catalog import Catalog
from ebench.tasks.composer.bindings import DeadEnd, Scope
from ebench.tasks.composer.requests import Request
from ebench.tasks.composer.selection import MAX_SOURCE_ROWS, draw
from ebench.tasks.composer.stream import Composer
from ebench.tasks.execution import execute
from ebench.tasks.gates.stream import Gates
from ebench.tasks.kinds.kind import Finding
from ebench.tasks.task import Candidate, Judgement

_DRAWS = 40  # at one action, most of which lead nowhere in a narrow one
_CANDIDATES = 6  # of one action, and the rejections after which a part is given up
_CRASH = re.compile(r"(Attribute|Index|Key|Name|Type|UnboundLocal|Value|ZeroDivision)Error: .*")


def part_findings(environment: Environment, rng: Random) -> Iterator[Finding]:
    """Each action is drawn alone. Only a candidate with a part that is still in doubt goes before the gates."""
    composer, gates = Composer(environment), Gates(environment)
    plain = Composer(environment, plain=True) if environment.domain.requests == "plain" else None
    in_doubt, rejected = set(environment.domain.parts), defaultdict[str, list[Judgement]](list)
    for action in (name for name in composer.weights if name in environment.domain.parts):
        candidates = (plain and _alone(plain, action, rng)) or _alone(composer, action, rng)
        if not candidates:
            yield Finding(_obstacle(plain or composer, action, rng), is_fault=False)
        for candidate in candidates:
            used = in_doubt & {action, *parts_in(candidate)}
            if all(name != action and len(rejected[name]) >= _CANDIDATES for name in used):
                continue
            gates.forget()
            judgement = gates.judge(candidate)
            if judgement.task:
                in_doubt -= used
            elif crash := crash_in(environment, judgement):
                yield Finding(crash)
            else:
                for name in used:
                    rejected[name].append(judgement)
    # The filters of an action that never passes are not to blame.
    hopeless = [each for name in composer.weights if name in in_doubt for each in rejected[name]]
    for name, judgements in rejected.items():
        own = sum(each not in hopeless for each in judgements)
        if name in in_doubt and judgements and (name in composer.weights or own >= _CANDIDATES):
            cause = f"gave no task in {len(judgements)} tries. Most failed {commonest(judgements)}"
            yield Finding(Problem(("parts", name), cause), is_fault=False)


def parts_in(candidate: Candidate) -> list[str]:
    return re.findall(r"[\w.]+", candidate.shape)


def commonest(rejected: Sequence[Judgement]) -> str:
    [(gate, _)] = Counter(each.failed_gate for each in rejected).most_common(1)
    first = next(each for each in rejected if each.failed_gate == gate)
    return f"the gate {gate}, as in {first.candidate.shape}: {first.reason}"


def crash_in(environment: Environment, judgement: Judgement) -> Problem | None:
    """The author's code that raised an error, where a tool's refusal is none. The witness runs all of it."""
    if not _CRASH.search(judgement.reason):
        return None
    run = execute(environment, judgement.candidate, "witness")
    if run.refusals or not (error := _CRASH.search(run.error or "")):
        return None
    for name, entry in environment.domain.parts.items():
        if entry.code and identifiers([name])[name].rstrip("_") == run.part.rpartition("_")[0]:
            advice = "In code a `set` is a list of keys, and a `row` is one key. `x` has the fields that tools show."
            return Problem(("parts", name, "code"), f"crashes: {error[0]}", advice)
    return None


def _alone(composer: Composer, action: str, rng: Random) -> list[Candidate]:
    found: list[Candidate] = []
    for _ in range(_DRAWS if composer.actors[action] else 0):
        request = Request(composer.composition(rng, rng.choice(composer.actors[action])))
        with suppress(DeadEnd):
            request.add(action)
            found.append(request.candidate())
        if len(found) == _CANDIDATES:
            break
    return found


def _obstacle(composer: Composer, action: str, rng: Random) -> Problem:
    at, part = ("parts", action), composer.catalog.parts[action]
    if not composer.actors[action]:
        return Problem(at, "gave no task, since no user would ask for it", "Let `actors` find some.")
    if unnamed := next(_unnamed(composer.catalog, part, depth=2), None):
        advice = "List such a source under `parts`. One that is reworded needs its own `named`, with {name}."
        return Problem(at, f"gave no task, since no source has `named` to pick one of the {unnamed}", advice)
    [(name, _)] = Counter(_first_unbound(composer, action, rng) for _ in range(_CANDIDATES)).most_common(1)
    if name is None:
        cause = "gave no task, since its rows are all skipped, as wanted already, or take too many calls"
        return Problem(at, cause)
    want = part.takes[name]
    size = "{} to {} rows".format(*want.size) if want.set else "one row"
    advice = (
        f"Its source must have at most {MAX_SOURCE_ROWS} rows, and its filters must leave {size}. "
        "Each stated filter must remove some, and read only fields that the list or a get tool shows. "
        "`filters` and `among` limit those that are drawn besides."
    )
    return Problem((*at, "takes", name), f"found no rows in {_DRAWS} draws, so it gave no task", advice)


def _unnamed(catalog: Catalog, part: Part, depth: int) -> Iterator[str]:
    """The tables of which the part, or every source of one of its bindings, must name a row and cannot."""
    for want in (want for want in part.takes.values() if want.table):
        names = want.sources or catalog.about(want.table or "")
        sources = {n: p for n in names if (p := catalog.parts.get(n)) and p.kind == "source"}
        if _is_named(want) and not any(source.named for source in sources.values()):
            yield want.table or ""
        deeper = sources.values() if depth else ()
        lacks = [next(_unnamed(catalog, source, depth - 1), "") for source in deeper]
        yield from lacks[:1] if all(lacks) else ()


def _is_named(want: Want) -> bool:
    return bool(want.row) and not (want.where or want.must or want.most or want.least or want.filters)


def _first_unbound(composer: Composer, action: str, rng: Random) -> str | None:
    composition = composer.composition(rng, rng.choice(composer.actors[action]))
    scope: Scope = {}
    for name, want in composer.catalog.parts[action].takes.items():
        try:
            scope[name] = draw(composition, name, want, scope, 0)
        except DeadEnd:
            return name
    return None
