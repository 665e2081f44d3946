"""The end of `ebench run` in CI: whether the scores are good enough, and a JUnit file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ebench.cli.session import Session
from ebench.errors import InputError
from ebench.report.junit import junit_xml
from ebench.running.request import RolloutRequest
from ebench.scoring.records import Score
from ebench.scoring.shortfalls import below, must_pass_failures, must_pass_unplayed
from ebench.store import write_atomically


@dataclass(frozen=True)
class Demands:
    fail_under: float | None
    junit: Path | None

    def prepare(self, *, dry_run: bool) -> None:
        """Before anything is paid for. A run that dies must not leave an earlier run's green file."""
        if (least := self.fail_under) is not None and not 0 <= least <= 1:
            advice = f"For {least:g}%, give {least / 100:g}." if 1 < least <= 100 else "For 80%, give 0.8."
            raise InputError(f"--fail-under takes a fraction from 0 to 1, not {least:g}.\n{advice}")
        if dry_run and (least is not None or self.junit):
            flag = "--junit" if least is None else "--fail-under"
            raise InputError(f"{flag} needs scores, and --dry-run makes none.\nLeave one of them out.")
        if self.junit:
            try:
                write_atomically(self.junit, junit_xml([], ["The run did not reach its end."]))
            except OSError as error:
                raise InputError(f"--junit cannot write {self.junit}: {error.strerror}.") from None

    def apply(self, session: Session, requests: Sequence[RolloutRequest], scores: Sequence[Score]) -> None:
        asked = {(request.build.id, request.agent.slug): request for request in requests}
        scored = [(asked[score.build, score.agent], score) for score in scores]
        if self.junit:
            suites = [(request.series, request.build, score) for request, score in scored]
            allowed = session.config.allow_real_data
            write_atomically(self.junit, junit_xml(suites, session.failures, allow_real_data=allowed))
            real = (
                "real data"
                if allowed
                else "without the texts that hold real data; --allow-real-data adds them"
            )
            session.say(f"JUnit: {self.junit}" + f" ({real})" * any(score.real_data for score in scores))
        # Questions are no part of the benchmark, so they count only if there is nothing else.
        only_questions = all(score.apart for score in scores)
        met, faults = [], []
        for request, score in filter(lambda pair: self._holds(session, pair[1]), scored):
            found = [*must_pass_failures(score, request.build)]
            for line in must_pass_unplayed(score, request.build):
                session.warn(f"{request.title}: {line}")
            if any(each.tally.trials for each in score.task_results if each.task in request.build.must_pass):
                met.append("every must-pass task that ran passed")
            if self.fail_under is not None and (only_questions or not score.apart):
                found += below(score, self.fail_under)
                met.append(f"no Avg@k is below {100 * self.fail_under:g}%")
            faults += [f"{request.title}: {line}" for line in found]
        if session.exit_code and not faults and (met or self.fail_under is not None):
            faults.append("the run failed or is incomplete.")
        for fault in faults:
            session.warn(f"Gate failed: {fault}")
            session.exit_code = 1
        if met and not faults:
            session.say(f"Gate passed: {', and '.join(sorted(set(met)))}.")

    def _holds(self, session: Session, score: Score) -> bool:
        """The scripted baselines that run by default are meant to fail."""
        return not score.baseline or self.fail_under is not None or bool(session.settings.models)
