"""Read-only questions, from the same selections as the requests."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from random import Random

from ebench.compute.mapping import HERE, Mapper
from ebench.domain.names import plural, words
from ebench.domain.parts import Want
from ebench.environment import Environment
from ebench.environment.user_tools import SUBMIT_ANSWER, offering
from ebench.errors import InputError
from ebench.tasks.composer.bindings import Binding, DeadEnd, Use
from ebench.tasks.composer.fields import asking_for, draw_field, shown_fields
from ebench.tasks.composer.naming import label_part
from ebench.tasks.composer.requests import Request
from ebench.tasks.composer.selection import draw
from ebench.tasks.composer.stream import ATTEMPTS, Composer, stream_of
from ebench.tasks.composer.wording import say
from ebench.tasks.split import Split, effort
from ebench.tasks.task import QUESTION, Candidate

_ASKING = {
    "count": ("How many different {plural} is that?", "Tell me how many different {plural} that comes to."),
    "names": ("What are their {labels}?", "Give me the {label} of each.", "Just tell me their {labels}."),
    "name": ("What is that {noun}'s {label}?", "Tell me that {noun}'s {label}."),
}
_ADDING_UP = (
    "I need one number: the sum of the {n} counts below. Make each count on its own, even where they overlap.",
    "Please answer each of these {n} questions on its own, and give me just the sum of the {n} numbers.",
)
_MOST_NAMES = 40


def compose_questions(
    environment: Environment, *, seed: int | str, mapper: Mapper = HERE
) -> Iterator[Candidate]:
    return stream_of(Questioner, environment, f"{seed}:questions", mapper)


class Questioner(Composer):
    def __init__(self, environment: Environment, plain: bool = False) -> None:
        if SUBMIT_ANSWER in environment.tools:
            raise InputError(
                f"{environment.domain.name}: questions need the name {SUBMIT_ANSWER}.\nRename that tool."
            )
        super().__init__(environment, plain)
        parts = self.catalog.parts.values()
        self.tables = [str(p.of) for p in parts if p.kind == "source" and p.weight and p.phrase]
        """The table of each source."""

    def draw(
        self, rng: Random, admits: Callable[[Candidate], bool], split: Split | None = None
    ) -> Candidate | None:
        form = rng.choice(list(_ASKING))
        for _ in range(ATTEMPTS * effort(split) if self.tables and self.everyone else 0):
            question = Question(self.composition(rng, rng.choice(self.everyone), split))
            try:
                question.ask(rng.choice(self.tables), form)
                candidate = question.candidate()
            except DeadEnd:
                continue
            if admits(candidate):
                return candidate
        return None


class Question(Request):
    answer = ""
    """The programs' expression for it."""

    def candidate(self) -> Candidate:
        scenario = offering(self.composition.domain, [SUBMIT_ANSWER])
        return replace(super().candidate(), kind=QUESTION, scenario=scenario)

    def add_up(self, counts: Sequence["Question"]) -> None:
        """Asks for the sum of the answers to other questions."""
        self._paragraphs.append([say(self.composition.rng, _ADDING_UP, {"n": len(counts)})])
        for place, count in enumerate(counts, 1):
            self._paragraphs.append([f"{place}.", *count._paragraphs[0]])
            self._bindings += count._bindings
            self._shapes += count._shapes
            self._sides |= count._sides
            self._tags |= count._tags
        self._submit(f"sum([{', '.join(count.answer for count in counts)}])")

    def ask(self, table: str, form: str) -> None:
        composition, domain = self.composition, self.composition.domain
        sizes = {"count": (4, 80), "names": (2, 12)}
        want = Want(set=table, size=sizes[form]) if form in sizes else Want(row=table, filters=(0, 2))
        rows = draw(composition, "found", want, {}, 0)
        if form == "count" and rows.ranked:
            raise DeadEnd  # its size is stated
        if form == "names" and len(rows.value) > _MOST_NAMES:
            raise DeadEnd
        answer = f"len({rows.variable})" if form == "count" else self._names(rows, table)
        label = words(domain.tables[table].label or "")
        slots = {
            "noun": domain.noun(table),
            "plural": domain.plural(table),
            "label": label,
            "labels": plural(label or "name"),
        }
        self._paragraphs.append([])
        self._include([rows])
        if self._just_said is not rows:
            raise DeadEnd
        self._paragraphs[-1].append(say(composition.rng, _ASKING[form], slots))
        self._submit(answer + "[0]" * (form == "name"))
        self._shapes.append(f"{form} of {rows.shape}")
        self._place(self._shapes[-1])
        self._tags |= {"aggregation"} if form == "count" else set()

    def ask_for_field(self, table: str) -> None:
        """Asks for one cell of a row, which at level 1 is named, and above that ranks first among a few."""
        composition = self.composition
        is_named = bool(composition.sizing and composition.sizing.level == 1)
        want = Want(set=table) if is_named else Want(row=table, filters=(0, 0))
        row = draw(composition, "found", want, {}, 0)
        key = row.value[0] if is_named else row.value
        shown = shown_fields(composition, row)
        shapes = {name: f"{name} of {row.shape}" for name in shown}
        among = tuple(shapes.values()) if is_named else ()
        options = {name: part for name, part in shown.items() if self._fits_split(shapes[name], among)}
        column, field = draw_field(composition, row, key, options)
        self._paragraphs.append([])
        self._include([row])
        self._paragraphs[-1].append(asking_for(composition.domain, table, column, row.words))
        cells = composition.variable("cells")
        row.uses.append(field)
        row.lines.append(f"{cells} = {field.call(row.variable if is_named else f'[{row.variable}]')}")
        self._submit(f"list({cells}.values())[0]")
        self._shapes.append(shapes[column])
        self._place(shapes[column], among)

    def _submit(self, answer: str) -> None:
        self.answer = answer
        self._writes.append(f"{SUBMIT_ANSWER}(answer={answer})")

    def _names(self, rows: Binding, table: str) -> str:
        composition = self.composition
        label = Use("label", label_part(composition, table), {}, composition.variable("label"))
        is_set = isinstance(rows.value, list)
        names = list(composition.values(label, rows.value if is_set else [rows.value]).values())
        # Equal names could fairly be given once, and a long text is not something to recite.
        sayable = all(isinstance(name, str) and 0 < len(name.strip()) <= 80 for name in names)
        if not sayable or len({name.casefold() for name in names}) < len(names):
            raise DeadEnd
        if not composition.catalog.readable(table, rows.source.part.shows, label.part):
            raise DeadEnd
        rows.uses.append(label)
        names_variable = composition.variable("names")
        rows.lines.append(
            f"{names_variable} = {label.call(rows.variable if is_set else f'[{rows.variable}]')}"
        )
        return f"sorted({names_variable}.values())"
