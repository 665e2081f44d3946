"""The rules that no task of the train split has in its handbook."""

from collections.abc import Collection, Mapping

from ebench.domain.desk import Rule
from ebench.tasks.part_code import names_read
from ebench.tasks.split import MIXED, TEST_SHARE, Side, lot


def held_out_rules(rules: Mapping[str, Rule]) -> set[str]:
    """A fifth of them. Every topic keeps a rule that can open a handbook, and both sides one for level 1.

    An obvious rule holds even where it is not written, so it cannot be held out.
    """
    opening = {name for name, rule in rules.items() if rule.declines and not rule.refers_to}
    # One that looks at earlier cases may never decide the single case of level 1.
    alone = {name for name, rule in rules.items() if "earlier" not in names_read(rule.code)}
    held: set[str] = set()

    def topics_opened(without: Collection[str]) -> list[set[str]]:
        kept = (names.difference(without) for names in (opening, opening & alone))
        return [{topic for name in names for topic in rules[name].topics} for names in kept]

    def can_spare(name: str) -> bool:
        return not rules[name].obvious and topics_opened({*held, name}) == topics_opened(())

    order = sorted(rules, key=lot)
    held.update(
        sorted(filter(can_spare, order), key=lambda name: (name not in alone, name not in opening))[:1]
    )
    for name in order:
        if len(held) < round(TEST_SHARE * len(rules)) and can_spare(name):
            held.add(name)
    return held


def side_of_cases(held: set[str], in_handbook: Collection[str], deciding: Collection[str]) -> Side:
    if held.isdisjoint(in_handbook):
        return "train"
    return MIXED if held.isdisjoint(deciding) else "test"
