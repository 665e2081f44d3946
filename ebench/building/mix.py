"""How a build's tasks are shared among kinds and levels, and in which order they stand."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ebench.domain import Domain
from ebench.domain.kinds import KIND_NAMES
from ebench.errors import InputError
from ebench.tasks import Candidate, Task
from ebench.tasks.gates.stream import with_partners
from ebench.tasks.kinds.registry import KINDS
from ebench.tasks.task import WRITTEN

if TYPE_CHECKING:  # slow to import, and a stream has no use for it
    from ebench.authoring.roles import Roles

ALL = "all"


@dataclass(frozen=True)
class Share:
    """The tasks of one kind at one level."""

    kind: str
    level: int | None
    count: int = 0

    def __str__(self) -> str:
        return f"{self.kind} at level {self.level}" if self.level else self.kind

    @property
    def composed(self) -> bool:
        """Whether they are the composer's own, which have no level."""
        return self.level is None and bool(KINDS[self.kind].composed)

    @property
    def at_once(self) -> int:
        return 2 if KINDS[self.kind].paired else 1

    def holds(self, task: Candidate) -> bool:
        """Written tasks stand among the composer's changes, whatever they ask."""
        return ("change" if task.source == WRITTEN else task.kind, task.level) == (self.kind, self.level)


@dataclass(frozen=True)
class Mix:
    shares: tuple[Share, ...]
    kinds: tuple[str, ...] = ()
    """Those whose tables, tools and sections the build has. Levels have no say, so they never change the rows."""
    notes: tuple[str, ...] = ()
    """What `all` leaves out, and why."""


def is_mixed(kinds: Sequence[str], levels: str | None) -> bool:
    """Whether they ask for anything but the paper's benchmark."""
    return bool(levels or set(kinds) - {"change"})


def mix_of(
    domain: Domain, kinds: Sequence[str], levels: Sequence[int], tasks: int, *, trying: bool = False
) -> Mix:
    """Raises InputError where a kind that was named cannot be built. `trying` keeps a level that is unlikely."""
    named = set(kinds or ["change"])
    sizes: Sequence[int | None] = levels or (None,)
    supported, shares, notes = [], [], []
    for kind in (KINDS[name] for name in KIND_NAMES if name in named or (ALL in named and name in KINDS)):
        fault = None
        if lack := kind.lacks(domain):
            fault = f"{kind.name} tasks need {lack}"
        else:
            supported.append(kind.name)
            top = kind.top_level(domain)
            own = [level for level in sizes if (level or 0) <= top]
            if 1 in own and not (trying or kind.name in named) and (need := kind.first_level_lacks(domain)):
                own.remove(1)
                notes.append(
                    f"{domain.name}: {kind.name} tasks at level 1 need {need}, so there are none. "
                    f"Where lists are short, add `--kind {kind.name}` to try without."
                )
            shares += [Share(kind.name, level) for level in own]
            if max(levels, default=0) > top:
                fault = f"{kind.name} tasks go up to level {top}"
        if fault and kind.name in named:
            advice = "Add that to the domain" if lack else "Ask for lower levels"
            raise InputError(f"{domain.name}: {fault}.\n{advice}, or use `--kind all` for what it supports.")
        if fault:
            notes.append(f"{domain.name}: {fault}, so {'there are none' if lack else 'none is higher'}.")
    if not shares:
        raise InputError("\n".join([*notes, "That leaves nothing to build."]))
    return Mix(_dealt(domain, _diagonal(shares), tasks), tuple(supported), tuple(notes))


def _diagonal(shares: Sequence[Share]) -> list[Share]:
    """Each kind starts at another level, so that the first few shares are spread over both."""
    kinds = list(dict.fromkeys(share.kind for share in shares))

    def turn(share: Share) -> int:
        own = [other for other in shares if other.kind == share.kind]
        return (own.index(share) - kinds.index(share.kind)) % len(own)

    return sorted(shares, key=turn)


def _dealt(domain: Domain, shares: Sequence[Share], tasks: int) -> tuple[Share, ...]:
    """A task, or a pair, at a time to the smallest share. An odd one goes to a kind without pairs, if any."""
    singles = [share for share in shares if share.at_once == 1]
    if tasks < (least := sum(share.at_once for share in shares) - (not singles)):
        each = "a task, or a pair," if len(singles) < len(shares) else "a task"
        raise InputError(
            f"{domain.name}: it takes {least} tasks to have {each} of each kind at each level, not {tasks}.\n"
            "Ask for more tasks, or for fewer kinds or levels."
        )
    counts, left = dict.fromkeys(shares, 0), tasks
    while left:
        share = min(shares if left > 1 else singles or shares, key=counts.__getitem__)
        given = min(share.at_once, left)
        counts[share], left = counts[share] + given, left - given
    return tuple(replace(share, count=count) for share, count in counts.items())


def refuse_roles(roles: "Roles", shares: Iterable[Share]) -> None:
    for share in shares:
        if (share.kind, share.level) != ("change", None):
            if roles.author:
                raise _unfit("An author writes only change tasks that have no level", share, "the author")
            if roles.panel:
                cause = "Validators, who also check a rewriter's words, see a request without its scenario"
                raise _unfit(cause, share, "roles.rewriter and roles.validators")
        if roles.weak and share.at_once == 2:
            raise _unfit("A weak model drops single tasks, which would split pairs", share, "roles.weak")


def _unfit(cause: str, share: Share, roles: str) -> InputError:
    return InputError(f"{cause}, so this build cannot have {share}.\nLeave that out, or {roles}.")


def in_fair_order(tasks: Sequence[Task], shares: Sequence[Share]) -> list[Task]:
    """Any first few are spread evenly over the kinds, and over each kind's levels. Partners stay neighbours."""
    in_share: list[tuple[int, Share, tuple[Task, ...]]] = []
    for share in shares:
        before = 0
        for group in with_partners(filter(share.holds, tasks)):
            in_share.append((before, share, group))
            before += len(group)
    levels, taken = Counter(share.kind for share in shares), Counter[str]()
    in_kind = []
    for _, share, group in sorted(in_share, key=lambda entry: entry[0]):
        in_kind.append((taken[share.kind] / levels[share.kind], group))
        taken[share.kind] += len(group)
    return [task for _, group in sorted(in_kind, key=lambda entry: entry[0]) for task in group]
