"""Putting actions together into one request: alone, side by side, as a branch or in sequence."""

import re
from collections.abc import Sequence
from copy import copy
from dataclasses import replace

from ebench.environment.inspection import tables_written
from ebench.tasks.composer import wording
from ebench.tasks.composer.actions import as_called, draw_partner, main_tables
from ebench.tasks.composer.bindings import Binding, Composition, DeadEnd, Scope, Use
from ebench.tasks.composer.jobs import Job, candidate_of
from ebench.tasks.composer.selection import bind
from ebench.tasks.composer.wording import say, sentence
from ebench.tasks.levels import max_calls
from ebench.tasks.split import BRANCH, Split, side_of, split_of
from ebench.tasks.task import Candidate, Switch

_SURE_CALLS = 0.9  # of the gate's limit, since the composer only estimates them


class Request:
    """A composition's actions in order, with the sentences and program lines that lead up to them."""

    def __init__(self, composition: Composition) -> None:
        self.composition = composition
        self._bindings: list[Binding] = []
        self._actions: list[Use] = []
        self._writes: list[str] = []
        self._switches: list[Switch] = []
        self._paragraphs: list[list[str]] = []
        self._shapes: list[str] = []
        self._sides: set[Split] = set()
        self._tags: set[str] = set()
        self._introduced: list[Binding] = []
        """The bindings with sentences in this paragraph."""
        self._just_said: Binding | None = None
        self._just_acted = False
        self._partly_skipped: list[Binding] = []
        self._written: set[str] = set()
        self._read_earlier: set[str] = set()
        """The tables that earlier paragraphs read."""
        self._order_matters = False

    def add(self, name: str, pattern: str = "alone") -> None:
        """Adds a paragraph that asks for an action or a recipe."""
        composition, part = self.composition, self.composition.catalog.parts[name]
        use = bind(composition, name, {}, 0)
        turns = wording.SECOND_REQUEST if len(self._paragraphs) == 1 else wording.LAST_REQUEST
        opening = [say(composition.rng, turns, {})] if self._paragraphs else []
        self._paragraphs.append(opening)
        self._read_earlier = self.tables_read()
        self._introduced, self._just_said, self._just_acted = [], None, False
        earlier = len(self._actions)
        brief = bool(composition.sizing and composition.sizing.names_rows)
        if (part.opening and not brief) and (
            part.kind == "recipe" or (pattern == "alone" and composition.rng.random() < 0.6)
        ):
            slots = {key: binding.words for key, binding in use.bound.items()}
            # An opening that speaks of "that meeting" has to follow the sentence that picks it.
            self._include([b for key, b in use.bound.items() if any(f"{{{key}}}" in o for o in part.opening)])
            opening.append(say(composition.rng, part.opening, slots))
        if part.kind == "recipe" and brief:
            self._act(self._first_step(use), first=True)
        elif part.kind == "recipe":
            self._recipe(use)
        elif pattern == "alone":
            self._act(use, first=True)
        elif pattern == "both":
            partner = draw_partner(composition, use)
            self._act(use, first=True)
            self._act(partner, first=False)
            self._tags.add("cascade")
        else:
            self._branch(use, draw_partner(composition, use))
        parts = [action.part for action in self._actions]
        if main_tables(composition, parts[:earlier]) & main_tables(composition, parts[earlier:]):
            raise DeadEnd  # the second request could undo the first

    @property
    def length(self) -> int:
        return len(self._paragraphs)

    def extended(self, name: str) -> "Request":
        """This request with a further paragraph, or as it is if that leads nowhere."""
        longer = copy(self)
        vars(longer).update(
            {key: value.copy() for key, value in vars(self).items() if isinstance(value, list | set)}
        )
        try:
            longer.add(name)
        except DeadEnd:
            return self
        return self if longer._is_too_long() else longer

    def _is_too_long(self) -> bool:
        targets = [b for use in self._actions for b in use.bound.values() if isinstance(b.value, list)]
        calls = sum(b.calls for b in self._bindings) + sum(len(b.value) for b in targets)
        sizing = self.composition.sizing
        return calls > max_calls(sizing.level if sizing else None) * _SURE_CALLS

    def tables_read(self) -> set[str]:
        return self._tables_read(self._bindings)

    def _tables_read(self, bindings: Sequence[Binding]) -> set[str]:
        parts = (use.part for binding in bindings for use in binding.uses)
        return {table for part in parts for table in self.composition.tables_read(part)}

    def _recipe(self, recipe: Use) -> None:
        scope, names = dict(recipe.bound), [self.composition.rng.choice(step) for step in recipe.part.do]
        self._include([binding for binding in scope.values() if not binding.stated])
        for place, name in enumerate(filter(None, names)):
            use = bind(self.composition, name, scope, 0)
            scope = use.bound | scope | self._act(use, first=not place)
        self._tags |= {*recipe.part.tags, *(["cascade"] if sum(map(bool, names)) > 1 else [])}

    def _first_step(self, recipe: Use) -> Use:
        """With no opening before it, a step that speaks of "the meeting" must say which."""
        name = self.composition.weighted([*filter(None, recipe.part.do[0])], lambda _: 1)
        use = bind(self.composition, name, recipe.bound, 0)
        phrases = use.part.phrase
        for key, binding in use.bound.items():
            if binding.table and not isinstance(binding.value, list):
                noun = f"the {self.composition.domain.noun(binding.table)}"
                phrases = tuple(p if f"{{{key}}}" in p else p.replace(noun, f"{{{key}}}", 1) for p in phrases)
        return replace(use, part=use.part.model_copy(update={"phrase": phrases}))

    def _include(self, bindings: Sequence[Binding]) -> None:
        for binding in (node for root in bindings for node in root.graph()):
            if binding in self._bindings:
                continue
            self._bindings.append(binding)
            self._order_matters |= bool(self._tables_read([binding]) & self._written)
            if binding.sentences:
                if any(other.words == binding.words for other in self._introduced):
                    raise DeadEnd  # "those songs" would have two meanings
                self._introduced.append(binding)
                first, *others = binding.sentences
                self._paragraphs[-1] += [wording.next_step(first) if self._just_acted else first, *others]
                self._just_acted = False
                self._just_said = binding

    def _fits_split(self, piece: str, among: tuple[str, ...] = ()) -> bool:
        return self.composition.split in (None, split_of(piece, among))

    def _place(self, piece: str, among: tuple[str, ...] = ()) -> None:
        """Notes the side of an action or a question. On the wrong one, nothing more is spent on it."""
        if not self._fits_split(piece, among):
            raise DeadEnd
        self._sides.add(split_of(piece, among))

    def _clause(self, use: Use) -> tuple[Use, str]:
        """Registers an action. Returns it as it is called, with its words."""
        self._place(use.shape)
        called, skipping = as_called(self.composition, use)
        self._include(list(called.bound.values()))
        slots, phrases = {name: binding.words for name, binding in use.bound.items()}, use.part.phrase
        for name, binding in use.bound.items():
            if binding.is_shortlisted and len(binding.weighed) == 1:
                phrases = tuple(filter(None, (wording.for_one(phrase, name) for phrase in phrases)))
            if (
                binding is self._just_said
                and isinstance(binding.value, list)
                and not use.part.takes[name].called
            ):
                slots[name] = "them"
            if self._goes_without_naming(binding, " ".join(self._paragraphs[-1])):
                slots[name] = f"that {self.composition.domain.noun(binding.table or '')}"
            if binding in self._partly_skipped:
                slots[name] = f"all of {slots[name]} (including any you skipped)"
        if not phrases:
            raise DeadEnd
        self._actions.append(called)
        self._tags |= set(use.part.tags)
        called.words = say(self.composition.rng, phrases, slots)
        if self.composition.catalog.plain:
            called.words = self._naming_once(called.words, use)
        return called, called.words + skipping

    def _naming_once(self, words: str, use: Use) -> str:
        for row in use.bound.values():
            if self._goes_without_naming(row, words) and words.count(row.words) == 2:
                before, _, after = words.rpartition(row.words)
                # "Remove the songs in X from X" needs only the second.
                shorter = re.sub(f" (in|of) {re.escape(row.words)}", "", before)
                if before.startswith("remove ") and before.endswith(" from ") and shorter != before:
                    words = f"{shorter}{row.words}{after}"
                else:
                    words = f"{before}that {self.composition.domain.noun(row.table or '')}{after}"
        return words

    def _goes_without_naming(self, row: Binding, said: str) -> bool:
        """Whether what was said names the row already, and the request has no other of its kind."""
        alike = [b for b in self._bindings if b.table == row.table and not isinstance(b.value, list)]
        return bool(row.table) and alike == [row] and '"' in row.words and row.words in said

    def _act(self, use: Use, first: bool) -> Scope:
        """Adds an action. Returns the binding that it gives, if any."""
        composition = self.composition
        paragraph, introduced = self._paragraphs[-1], len(self._introduced)
        called, words = self._clause(use)
        first |= len(self._introduced) > introduced
        frames = [
            frame
            for frame in (wording.ACTION if first else wording.NEXT_ACTION)
            if (self._introduced or "Then" not in frame or not first)
            and not ("?" in frame and (". " in words or (composition.sizing and "?" in words)))
            and not (paragraph and paragraph[-1].startswith(frame[:4]))
        ]
        paragraph.append(sentence(say(composition.rng, frames, {"action": words})))
        self._just_acted = True
        self._shapes.append(use.shape)
        self._partly_skipped += [
            rows for name, rows in use.bound.items() if called.bound[name].value != rows.value
        ]
        for tool in composition.catalog.tools_called(use.part):
            self._written |= tables_written(composition.domain, tool)
            self._order_matters |= bool(tables_written(composition.domain, tool) & self._read_earlier)
        if any(isinstance(b.value, list) and b is not self._just_said for b in use.bound.values()):
            self._just_said = None
        if not use.part.gives:
            self._writes.append(called.call())
            return {}
        noun = composition.domain.noun(use.part.of) if use.part.of else use.part.gives
        made = Binding(composition.variable(use.part.gives), None, f"the new {noun}", table=use.part.of)
        self._writes.append(f"{made.variable} = {called.call()}")
        self._tags.add("dependency")
        return {use.part.gives: made}

    def _branch(self, one: Use, other: Use) -> None:
        composition = self.composition
        rows = next(binding for binding in one.bound.values() if isinstance(binding.value, list))
        if rows.ranked:
            raise DeadEnd  # its size is stated, so there is nothing to count
        limit = composition.state("enough", len(rows.value) + composition.rng.choice([-2, 0, 0, 1, 1, 3]))
        self._include(
            [b for use in (one, other) for b in use.bound.values() if b is not rows] + [rows, limit]
        )
        if self._just_said is not rows or limit.value < 2:
            raise DeadEnd
        (first, first_words), (second, second_words) = self._clause(one), self._clause(other)
        idle = second if len(rows.value) >= limit.value else first
        taken = {node for b in (first if idle is second else second).bound.values() for node in b.graph()}
        if any(node.sentences for b in idle.bound.values() for node in b.graph() if node not in taken):
            raise DeadEnd  # clauses in the arm that is not taken would count for nothing
        for binding in idle.bound.values():
            binding.switches = binding.switches if binding in taken else []
        slots = {"n": limit.value, "first": first_words, "second": second_words}
        self._paragraphs[-1].append(say(composition.rng, wording.BRANCH, slots))
        test = f"whether there are at least {limit.value} {composition.domain.plural(rows.table or '')}"
        switch = Switch(f"other arm of {limit.variable}", f"took the other branch: {test}", clause=True)
        self._switches.append(switch)
        self._writes += [
            f'if (len({rows.variable}) >= {limit.variable}) != (slip == "{switch.name}"):',
            f"    {first.call()}",
            "else:",
            f"    {second.call()}",
        ]
        self._shapes.append(f"{BRANCH}{one.shape} else: {other.name}")
        self._tags |= {"aggregation", *(["boundary"] if limit.value - len(rows.value) in (0, 1) else [])}

    def job(self) -> Job:
        if self._is_too_long():
            raise DeadEnd
        return Job(
            text="\n\n".join(" ".join(paragraph) for paragraph in self._paragraphs),
            bindings=self._bindings,
            actions=self._actions,
            writes=self._writes,
            switches=self._switches,
            shape="; ".join(self._shapes),
            side=side_of(self._sides),
            tags=frozenset(self._tags),
        )

    def candidate(self) -> Candidate:
        job = self.job()
        note = f" {say(self.composition.rng, wording.READ_FIRST, {})}" if self._order_matters else ""
        return candidate_of(self.composition, [job], job.text + note)
