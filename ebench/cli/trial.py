"""`ebench trial`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ebench.cli.console import plain_table, show
from ebench.cli.options import DEFAULT_OUT, Domains, Out
from ebench.cli.tasks import chosen_domains, section, sort_of
from ebench.errors import InputError

if TYPE_CHECKING:
    from ebench.store import Build, Folder
    from ebench.store.series import Record

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def trial(
    trial_id: Annotated[
        str | None, Argument(metavar="[ID]", help="A trial's id or its start. A task's id lists its trials.")
    ] = None,
    domain: Domains = None,
    agent: Annotated[
        str | None, Option(metavar="A", help="Only this model, mode or label, as in `compare`.")
    ] = None,
    out: Out = DEFAULT_OUT,
) -> None:
    """Show a trial's transcript, diffs and diagnosis. Without an id, list the trials that did not pass."""
    from ebench.scoring.calibrations import calibrations
    from ebench.scoring.selectors import Side, select
    from ebench.scoring.verdicts import read_trials
    from ebench.store import Folder

    folder = Folder(out).existing()
    names = chosen_domains(folder, domain)
    frame = read_trials(folder)
    searched = [each for each in calibrations(folder) if each.domain in names]
    rows = [row for row in json.loads(frame.to_json(orient="records")) if row["domain"] in names]
    rows += [row for each in searched for row in each.rows]
    if not rows:
        raise InputError(f"{folder.root} holds no trials of {', '.join(names)}.\nRun `ebench run` first.")
    if agent is not None:
        sides = [Side(row["model"], row["mode"], row["label"], row["agent"], row["perturb"]) for row in rows]
        chosen = set(select(agent, sorted(set(sides)))[0])
        rows = [row for row, side in zip(rows, sides, strict=True) if side in chosen]
    if trial_id is None:
        unpassed = [row for row in rows if row["outcome"] != "passed"]
        _list(unpassed)
        print(f"{len(unpassed)} of {len(rows)} trials did not pass. `ebench trial ID` shows one.")
        return
    found = [row for row in rows if row["id"].startswith(trial_id)]
    of_task = [row for row in rows if row["task_id"].startswith(trial_id)]
    if len(found) == 1 and not of_task:
        pools, build = {each.pool.id: each.pool for each in searched}, found[0]["build"]
        _show(folder, pools.get(build) or folder.build(build), found[0])
    elif not found and len({row["task_id"] for row in of_task}) == 1:
        _list(of_task)
    elif found or of_task:
        raise InputError(f'Several ids start with "{trial_id}".\nGive more of it.')
    else:
        raise InputError(f'No trial matches "{trial_id}".\n`ebench trial` lists those that did not pass.')


def _list(rows: Sequence[Record]) -> None:
    if not rows:
        return
    table = plain_table("id", "domain", "agent", "mode", "label", "task", "kind", "trial", "outcome", "why")
    table.columns[0].no_wrap = True
    for row in rows:
        row = row | {"mode": f"{row['mode']} {row['perturb']}".strip()}
        cells = (row[name] for name in ("id", "domain", "model", "mode", "label", "task_id", "kind", "trial"))
        why = row["diagnosis"] or ("" if row["outcome"] == "passed" else row["stop_reason"])
        table.add_row(*(_visible(str(cell)) for cell in (*cells, row["outcome"], why)))
    show(table)


def _show(folder: Folder, build: Build, row: Record) -> None:
    from ebench.grading.answers import without_answers
    from ebench.store.activities import ACTIVITY, activity_of
    from ebench.store.retired import retirements
    from ebench.store.series import Series
    from ebench.tasks.describing import change_line, described
    from ebench.tasks.recounting import recounted

    task = build.task(row["task_id"])
    record = next(
        record
        for series in Series.stored(folder)
        if (series.subject.agent, series.subject.label) == (row["agent"], row["label"])
        for record in series.attempts(["messages", *ACTIVITY])
        if record["attempt"] == row["attempt"]
    )
    print(f"Trial {row['id']}: number {row['trial']} of task {task.id} in {build.name} (build {build.id})")
    print(sort_of(task))
    kind = "scripted baseline, " if row["baseline"] else ""
    print(
        _visible(
            f"Agent: {row['model']} ({kind}{' '.join([row['mode'], row['perturb']]).strip()}), label {row['label']}"
        )
    )
    cost = "unknown" if row["cost"] is None else f"${row['cost']:.4f}"
    print(f"Ended: {row['stop_reason']}, after {row['turns']} turns and {row['calls']} calls. Cost: {cost}")
    messages, activity = json.loads(record["messages"]), activity_of(record)
    verdict = None if row["outcome"] == "not_evaluated" else task.grade(build.environment, activity)
    if verdict and verdict.first_wrong:
        _part("First wrong decision", [verdict.first_wrong])
    _part("Transcript", [line for message in messages for line in _lines(message)])
    if inner := [call for call in activity.log if call.in_code]:
        _part("Calls from code", [str(call) for call in inner])
    for heading, told in described(task).items():
        _part(heading, told)
    _part("Expected changes", [change_line(change) for change in task.criteria.changes])
    _part("Actual changes", [change_line(change) for change in activity.changes])
    for heading, told in recounted(task, activity, messages).items():
        _part(heading, told)
    if row["error"]:
        _part("Error", [row["error"]])
    if verdict is None:
        print("\nVerdict: not evaluated. The next run retries it.")
    else:
        rows = without_answers(verdict)
        if rows.missing or rows.unexpected:
            _part("Missing", [change_line(change) for change in rows.missing])
            _part("Unexpected", [change_line(change) for change in rows.unexpected])
        if verdict.breaches:
            _part("Criteria not met", [breach.detail for breach in verdict.breaches])
        if wrong := [
            f"{each.expected.table}.{name}: expected {each.expected.row.get(name)!r}, "
            f"got {each.actual.row.get(name)!r}"
            for each in verdict.wrong
            for name in each.columns
            if name not in each.left_out
        ]:
            _part("Wrong values", wrong)
        if left_out := [
            f"{each.expected.table}.{name}: {', '.join(map(repr, values))}"
            for each in verdict.wrong
            for name, values in each.left_out.items()
        ]:
            _part("Not mentioned", left_out)
        print("\nVerdict:", "passed" if verdict.passed else f"failed. Diagnosis: {verdict.diagnosis}")
        if verdict.first_wrong:  # again, since a long trial has scrolled it out of sight
            print(_visible(verdict.first_wrong))
        if not verdict.passed:
            print(f"Progress, the reward for training: {verdict.progress:.2f}")
        if row["stage"]:
            print(f"First failing stage: {row['stage'].replace('_', ' ')}")
        if verdict.passed != (row["outcome"] == "passed"):
            print(f"The scores count it as {row['outcome']}. `ebench regrade` brings them up to date.")
    for each in retirements(folder):
        if (each.domain, each.task) == (build.name, task.id):
            print(f"The task is retired, so no score counts this trial: {each.reason}")


def _lines(message: dict[str, Any]) -> Iterator[str]:
    from ebench.messages import unsigned

    if thinking := message.get("reasoning_content"):
        yield f"thinking: {thinking}"
    if (content := message.get("content")) or not message.get("tool_calls"):
        text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
        answers = f" [{unsigned(str(message['tool_call_id']))}]" if "tool_call_id" in message else ""
        yield f"{message['role']}{answers}: {text if content else '(empty)'}"
    for call in message.get("tool_calls") or ():
        function = call.get("function", {})
        yield f"call [{unsigned(str(call.get('id')))}]: {function.get('name')} {function.get('arguments')}"


def _part(title: str, lines: Sequence[str]) -> None:
    section(title, [_visible(line).replace("\n", "\n    ") for line in lines])


def _visible(text: str) -> str:
    """A model's text must not drive the terminal."""
    return _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", text)
