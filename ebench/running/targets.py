"""Which tasks make a set that an agent passes at a given rate."""

from collections.abc import Sequence
from dataclasses import dataclass

from ebench.agents import Agent
from ebench.building.mix import Share
from ebench.errors import InputError
from ebench.running.calibrating import search_curve
from ebench.scoring.calibrations import Calibration
from ebench.store.builds import Build
from ebench.store.files import slug

_NEAR = 0.05  # how far from the target the rate of the easiest or hardest level may lie


@dataclass(frozen=True)
class Target:
    shares: tuple[Share, ...]
    """None if no kind reaches the rate."""
    expected: float
    """The agent's pass rate on them."""
    unreached: tuple[str, ...]
    """For each kind that is left out, why."""


def target_of(calibrations: Sequence[Calibration], rate: float, tasks: int) -> Target:
    """The tasks are shared evenly among the kinds that reach the rate, and each kind is at that rate by itself."""
    curves, unreached = {}, []
    for each in calibrations:
        if not each.outcomes or not each.playable:
            unreached.append(f"{each.kind}: no level could be played.")
            continue
        curve, easiest, hardest = search_curve(each), each.playable[0], each.playable[-1]
        if (least := curve.rate(hardest)) > rate + _NEAR:
            unreached.append(
                f"{each.kind}: it passes about {least:.0%} even at level {hardest}, the highest."
            )
        elif (most := curve.rate(easiest)) < rate - _NEAR:
            unreached.append(f"{each.kind}: it passes only about {most:.0%} at level {easiest}, the lowest.")
        else:
            curves[each.kind] = curve
    shares = []
    for place, (kind, curve) in enumerate(curves.items()):
        count = tasks // len(curves) + (place < tasks % len(curves))
        (level, part), *harder = sorted(curve.mix_for(rate).items())
        step = Share(kind, level).at_once
        easy = min(count, step * round(part * count / step)) if harder else count
        shares += [Share(kind, level, easy), *(Share(kind, other, count - easy) for other, _ in harder)]
    expected = sum(share.count * curves[share.kind].rate(share.level or 0) for share in shares) / tasks
    return Target(tuple(share for share in shares if share.count), expected, tuple(unreached))


def check_target(rate: float | None) -> None:
    if rate is not None and not 0 < rate < 1:
        raise InputError(f"The target is a pass rate between 0 and 1, such as 0.5 (found {rate:g}).")


def pin_name(build: Build, agent: Agent, rate: float) -> str:
    """A name never moves, so it ends with a part of the build's id."""
    model = slug(agent.model.rpartition("/")[2])
    return f"{build.name[:20]}-{model[-24:].strip('-')}-{round(rate * 100)}-{build.id[:6]}"
