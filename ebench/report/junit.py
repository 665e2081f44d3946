"""Scores as JUnit XML, which CI systems show: a suite for each score, and a test case for each of its tasks."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ebench.scoring.records import Score, TaskResult
from ebench.scoring.verdicts import standing, trial_id
from ebench.store.activities import ACTIVITY, activity_of
from ebench.store.builds import Build
from ebench.store.plans import KEY
from ebench.store.series import Series
from ebench.tasks.task import WRITTEN

# XML cannot hold most of these in any form, and the rest would drive the terminal that shows a CI log.
_UNFIT = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_LAST_WORDS = 2_000
_WITHHELD = "(real data, not shown)"


@dataclass(frozen=True)
class _Trial:
    number: int
    seconds: float
    failed: bool = False
    cause: str = ""
    """Empty if it passed."""
    diagnosis: str = ""
    heading: str = ""
    said: str = ""

    @property
    def text(self) -> str:
        last_words = f"\nIts last words: {self.said[:_LAST_WORDS]}" * bool(self.said)
        return f"{self.heading} {'failed' if self.failed else 'was not evaluated'}: {self.cause}{last_words}"

    def without_words(self) -> "_Trial":
        return replace(self, cause=self.cause and (self.diagnosis or _WITHHELD), said="")


def junit_xml(
    scored: Sequence[tuple[Series, Build, Score]],
    faults: Sequence[str] = (),
    *,
    allow_real_data: bool = False,
) -> bytes:
    """`faults` are what kept a score from being made. Each is an error, so that the file cannot look green."""
    root = Element("testsuites", name="ebench")
    names = [_name(score) for *_, score in scored]
    for name, (series, build, score) in zip(names, scored, strict=True):
        suite = _add(root, "testsuite", name=name + f" {score.agent}" * (names.count(name) > 1))
        _fill(suite, series, build, score, private=build.real_data and not allow_real_data)
    if faults:
        suite = _add(root, "testsuite", name="ebench")
        for number, fault in enumerate(faults, 1):
            case = _add(suite, "testcase", classname="ebench", name=f"run {number}", time="0")
            _add(case, "error", fault, message=fault.partition("\n")[0], type="not scored")
    for holder in (root, *root):
        cases = list(holder.iter("testcase"))
        holder.set("tests", str(len(cases)))
        holder.set("time", f"{sum(float(case.attrib['time']) for case in cases):.3f}")
        holder.set("failures", str(len(holder.findall(".//failure"))))
        holder.set("errors", str(len(holder.findall(".//error"))))
    for suite in root:
        suite.set("skipped", str(len(suite.findall(".//skipped"))))
    indent(root)
    content: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return content + b"\n"


def _name(score: Score) -> str:
    """Without the agent's slug, which each edit changes: CI follows a test from run to run by its name."""
    facts = filter(None, ["a scripted baseline" * score.baseline, score.mode, score.perturb])
    return f"{score.domain}: {score.model} ({', '.join(facts)})"


def _fill(suite: Element, series: Series, build: Build, score: Score, *, private: bool) -> None:
    """A private suite has no text that could quote a row: no request, cause, error or last words."""
    properties = _add(suite, "properties")
    for key in ("model", "agent", "mode", "perturb", "label", "build", "k", "real_data"):
        _add(properties, "property", name=key, value=str(getattr(score, key)))
    _add(properties, "property", name="avg", value=score.shown("avg"))
    trials = defaultdict(list)
    for task_id, trial in _trials(series, build, score):
        trials[task_id].append(trial.without_words() if private else trial)
    for result in score.task_results:
        if result.tally.trials or result.retired:
            own = sorted(trials[result.task], key=lambda trial: trial.number)
            _case(suite, build, result, own, _WITHHELD if private else build.task(result.task).instruction)


def _case(suite: Element, build: Build, result: TaskResult, trials: Sequence[_Trial], request: str) -> None:
    task, tally = build.task(result.task), result.tally
    title = task.shape if task.source == WRITTEN else textwrap.shorten(request, 80)
    name = f"{task.id}: {title}{' (must pass)' * (task.id in build.must_pass)}"
    seconds = sum(trial.seconds for trial in trials)
    case = _add(suite, "testcase", classname=suite.attrib["name"], name=name, time=f"{seconds:.3f}")
    unpassed = [trial for trial in trials if trial.cause]
    summary = f"{tally.passed} of {tally.trials} trials passed."
    notice = ["Real data: this text holds real rows."] * (build.real_data and request != _WITHHELD)
    text = "\n\n".join([*notice, request, summary, *(trial.text for trial in unpassed)])
    if result.retired:
        _add(case, "skipped", message="The task is retired.")
    elif first := next((trial for trial in unpassed if trial.failed), None):
        _add(case, "failure", text, message=first.cause, type=first.diagnosis)
    elif tally.passed < tally.trials:
        cause = unpassed[0].cause if unpassed else "A trial was not run."
        _add(case, "error", text, message=cause, type="not evaluated")


def _trials(series: Series, build: Build, score: Score) -> Iterator[tuple[str, _Trial]]:
    """Those that the score counts. One part is in memory at a time."""
    counts = {result.task: result.tally.trials for result in score.task_results}
    counted = {
        record["attempt"]
        for record in standing(series.attempts(KEY))
        if record["trial"] <= counts.get(record["task_id"], 0)
    }
    for record in series.attempts([*KEY, *ACTIVITY, "stop_reason", "error", "seconds"]):
        if record["attempt"] not in counted:
            continue
        task, number, seconds = build.task(record["task_id"]), record["trial"], record["seconds"] or 0
        heading = f"Trial {number} (ebench trial {trial_id(series, record)})"
        if not record["evaluated"]:
            cause = record["error"] or record["stop_reason"]
            yield task.id, _Trial(number, seconds, cause=cause, heading=heading)
        elif (verdict := task.grade(build.environment, activity := activity_of(record))).passed:
            yield task.id, _Trial(number, seconds)
        else:
            diagnosis = verdict.diagnosis or "failed"
            cause = verdict.first_wrong or diagnosis
            yield task.id, _Trial(number, seconds, True, cause, diagnosis, heading, activity.closing)


def _add(parent: Element, tag: str, text: str = "", /, **attributes: str) -> Element:
    element = SubElement(parent, tag, {name: _fit(value) for name, value in attributes.items()})
    element.text = _fit(text)
    return element


def _fit(text: str) -> str:
    return _UNFIT.sub(lambda match: ascii(match[0])[1:-1], text)
