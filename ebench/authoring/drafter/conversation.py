"""The drafter's one conversation: it edits, and reads what a small build makes of each edit."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ebench.agents.loop import converse
from ebench.authoring.drafter import guide
from ebench.authoring.drafter.fixed import Fixed
from ebench.authoring.drafter.merging import merged
from ebench.authoring.drafter.small_build import FEWEST_TASKS, SmallBuild, small_build
from ebench.authoring.role_models import RoleModels
from ebench.environment import Refusal, Result
from ebench.environment.arguments import as_mapping
from ebench.environment.toolbox import argument_names, function_schema
from ebench.environment.turns import Tools
from ebench.errors import InputError, Unfinished
from ebench.messages import encodable
from ebench.models.spec import Model

MOST_CHARACTERS = 200_000
_TEXT = {"type": "string"}
_TOOLS = (
    function_schema(
        "edit", "Merges a YAML fragment into the file, checks it, and builds sample tasks.", yaml=_TEXT
    ),
    function_schema(
        "mend",
        "After a fragment that could not be merged: replaces a text that it holds, and merges it again.",
        old=_TEXT,
        new=_TEXT,
    ),
    function_schema("undo", "Goes back to the last version that passed, or else to the first."),
)
_ARGUMENTS = argument_names(_TOOLS)
_REMINDER = "The file as it stands is no edit of yours that passed. Go on with `edit`."
_HEADER = re.compile(r"(#.*\n)*")


@dataclass(frozen=True)
class Brief:
    starter: str
    """The text of a domain that shows how to write one."""
    about: str
    """What the user says of the product. It may be empty where a schema was imported."""
    fixed: Fixed
    turns: int
    tasks: int
    """How many a full build asks for."""


@dataclass(frozen=True)
class Drafted:
    passed: bool
    """Whether any version of the drafter's did."""
    stopped: str | None
    """Why it did not finish."""
    shortfall: str | None
    """What to say if the version that passed gives too few tasks for a default build."""


def draft(
    file: Path, brief: Brief, role_models: RoleModels, model: Model, tell: Callable[[str], None]
) -> Drafted:
    """Leaves in `file` the last version that passed, or else what it held."""
    original = file.read_text(encoding="utf-8")
    # The header stays here: it may quote statements of the source that were skipped.
    body = _HEADER.sub("", original, count=1)
    shown = _within_limit(body, brief.fixed)
    editor = _Editor(file, body, brief, tell)
    messages = role_models.opening(
        "drafter",
        model,
        _request(brief, editor, shown),
        keys=guide.every_key(with_desk=bool(brief.about)),
        example=guide.example(brief.starter, with_desk=bool(brief.about)),
        fixed=brief.fixed,
        fewest=FEWEST_TASKS,
    )
    talking = converse(role_models.speaker("drafter", model, 0), messages, _TOOLS, editor, turns=brief.turns)
    try:
        [talk] = role_models.run([talking])
        cause = " ".join(filter(None, [f"({talk.stop.replace('_', ' ')})", talk.error]))
        stopped: str | None = f"The drafter {model.model} stopped before it was done {cause}."
        if editor.is_done and not talk.error:
            stopped = None
    except Unfinished as error:
        stopped = str(error).partition("\n")[0]
    credit = f"# Drafted by the model {model.model}. It passed `ebench check` and a small build; no person has read it.\n"
    header = original.removesuffix(body)
    file.write_text(credit + header + editor.passed if editor.passed else original, encoding="utf-8")
    return Drafted(editor.passed is not None, stopped, _shortfall(file, brief) if editor.passed else None)


def _shortfall(file: Path, brief: Brief) -> str | None:
    """Drawn as a default build draws them, so that the number holds there."""
    built = small_build(file, brief.fixed, 0, brief.tasks)
    if built.problems:
        return f"With the seed of a default build it has a problem that the drafter did not meet:\n{built.problems}"
    return (
        f"It gives {built.count} tasks, and a full build asks for {brief.tasks}. "
        f"Build it with --tasks {built.count} or fewer, or give it more parts."
        if built.count < brief.tasks
        else None
    )


def _within_limit(text: str, fixed: Fixed) -> str:
    """Most of a large API is the schemas of unbound tools, without which the drafter can still do the rest."""
    tools = fixed.imported.tools if fixed.imported else {}
    stubs = {name: {"face": {"parameters": None}} for name, tool in tools.items() if tool.kind == "unbound"}
    if stubs and len(text) > MOST_CHARACTERS:
        note = "# The schemas of unbound tools are in the file, but not shown here.\n"
        text = note + merged(text, yaml.safe_dump({"tools": stubs}))
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"The draft has {len(text):,} characters, and a drafter is given at most {MOST_CHARACTERS:,}.\n"
            "Import less with --tables, or leave out --drafter."
        )
    return text


def _request(brief: Brief, editor: "_Editor", shown: str) -> str:
    about = f"The user says of the product:\n\n{brief.about}\n\n" * bool(brief.about)
    if not brief.fixed.imported:
        return f"{about}The file is empty. Write the whole domain in your first edit."
    draft = f"Rules of thumb made this draft from the product's schema. Improve it.\n\n```yaml\n{shown}```"
    return f"{about}{draft}\n\n{editor.report(editor.build(None))}"


class _Editor(Tools):
    """The file as it stands. An edit that fails stays in it, so that a repair can be short."""

    def __init__(self, file: Path, text: str, brief: Brief, tell: Callable[[str], None]) -> None:
        super().__init__(self._obey, _REMINDER)
        self._file, self._first, self._brief, self._tell = file, text, brief, tell
        self.text = text
        self.passed: str | None = None
        self._unmerged = ""
        self._edits = 0
        self._shown: set[str] = set()

    @property
    def is_done(self) -> bool:
        return self.text == self.passed

    def say(self, message: str) -> str | None:
        return None if self.is_done else super().say(message)

    def _obey(self, tool: str, arguments: Any) -> Result:
        try:
            given = encodable(as_mapping(arguments))
        except Refusal as refusal:
            return Result(False, error=str(refusal))
        if tool not in _ARGUMENTS or not all(isinstance(given.get(name), str) for name in _ARGUMENTS[tool]):
            usage = ", ".join(f"{name}({', '.join(takes)})" for name, takes in _ARGUMENTS.items())
            return Result(False, error=f"Call one of {usage}. Every argument is text.")
        if tool == "undo":
            self.text = self.passed or self._first
            return Result(
                True, f"The file is the {'last version that passed' if self.passed else 'first version'}."
            )
        if tool == "mend" and not (given["old"] and given["old"] in self._unmerged):
            return Result(
                False, error="No unmerged fragment holds that text. To change the file, use `edit`."
            )
        fragment = given["yaml"] if tool == "edit" else self._unmerged.replace(given["old"], given["new"])
        return Result(True, self._edit(fragment))

    def _edit(self, fragment: str) -> str:
        self._edits += 1
        try:
            self.text, self._unmerged = merged(self.text, fragment), ""
        except InputError as error:
            self._unmerged = fragment
            self._tell(f"Edit {self._edits} could not be merged.")
            return f"NOT MERGED. Repair the fragment with `mend`.\n{error}"
        built = self.build(self._brief.tasks)
        if not built.problems and self.text != self._first:
            self.passed = self.text
        self._tell(f"Edit {self._edits} {'has problems' if built.problems else 'passed'}.")
        size = f" It gives {built.count} of the {self._brief.tasks} tasks that a full build needs."
        return self.report(built, size)

    def build(self, wanted: int | None) -> SmallBuild:
        """Each draws other tasks, none with a default build's seed: the parts must be good, and not one sample."""
        self._file.write_text(self.text, encoding="utf-8")
        return small_build(self._file, self._brief.fixed, self._edits + 1, wanted)

    def report(self, built: SmallBuild, size: str = "") -> str:
        sections = [
            f"FAILED. The file keeps your edits.\n{built.problems}" if built.problems else f"PASSED.{size}"
        ]
        sections += ["\n".join([f"# {heading}", *lines]) for heading, lines in built.losses.items() if lines]
        for heading, lines in built.reference.items():
            if fresh := [line for line in lines if line not in self._shown]:
                sections.append("\n".join([f"# {heading}{' (only what is new)' * (fresh != lines)}", *fresh]))
                self._shown.update(fresh)
        if built.tasks:
            sections.append(
                "\n".join(["# Sample tasks", *(f"{n}. {t}" for n, t in enumerate(built.tasks, 1))])
            )
        return "\n\n".join(sections)
