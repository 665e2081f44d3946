"""A night's levels against those of the night before, or of a pinned label."""

from collections.abc import Iterator

from ebench.scoring.calibrations import Calibration, calibrations
from ebench.scoring.curves import Estimate
from ebench.scoring.levels import calibrated_levels
from ebench.store.folder import Folder
from ebench.store.nights import Night, nights


def level_findings(folder: Folder, night: Night) -> Iterator[tuple[tuple[str, str], str | None, str]]:
    """For a domain and agent, a trouble or None, and a sentence."""
    if not night.calibrated:
        return
    earlier = [each.label for each in nights(folder) if each.calibrated and each.started < night.started]
    against = night.against or (earlier[-1] if earlier else night.label)
    stored = calibrations(folder, {night.label, against})
    before = {_alike(each): each for each in stored if each.series.subject.label != night.label}
    for pair in night.calibrated:
        own = [
            each
            for each in stored
            if (each.domain, each.series.subject.agent, each.series.subject.label) == (*pair, night.label)
        ]
        if not own:
            yield pair, "incomplete", "It was not calibrated."
        for each in own:
            now, then = _estimate(each), _estimate(before.get(_alike(each)))
            words = f"Its level in {each.kind} is {now or 'unknown'}"
            if not each.search.finished:
                yield pair, "incomplete", f"{words}, and the search is not finished."
            elif now and then and _highest(now) <= _lowest(then):
                yield pair, "regressed", f'{words}, down from {then} under "{against}".'
            else:
                yield pair, None, f"{words}."


def _alike(calibration: Calibration) -> tuple[str, str]:
    return calibration.series.subject.environment, calibration.series.subject.agent


def _estimate(calibration: Calibration | None) -> Estimate | None:
    return next((each.estimate for each in calibrated_levels([calibration] if calibration else [])), None)


def _highest(found: Estimate) -> float:
    return found.high or (found.bottom if found.beyond == "below" else float("inf"))


def _lowest(found: Estimate) -> float:
    return found.low or (found.top if found.beyond == "above" else 0)
