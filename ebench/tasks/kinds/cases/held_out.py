"""The rules that no task of the train split has in its handbook."""

from collections.abc import Collection, Mapping

from ebench.domain.desk import Rule
from ebench.tasks.part_code import names_read
from ebench.tasks.split import MIXED, TEST_SHARE, Side, lot


def held_out_rules(rules: Mapping[str, Rule]) -> set[str]:
    """A fifth of them, and first one that can open a handbook. Every topic keeps such a rule for training.

    An obvious rule holds even where it is not written, so it cannot be held out.
    """
    opening = {name for name, rule in rules.items() if rule.declines and not rule.refers_to}

    # One that looks at earlier cases may never decline the single case of level 1.
    alone = {name for name in opening if "earlier" not in names_read(rules[name].code)}

    def topics_opened(without: Collection[str]) -> list[set[str]]:
        kept = (names.difference(without) for names in (opening, alone))
        return [{topic for name in names for topic in rules[name].topics} for names in kept]

    def can_spare(name: str) -> bool:
        return not rules[name].obvious and topics_opened({*held, name}) == topics_opened(())

    held: set[str] = set()
    order = sorted(rules, key=lot)
    held.update(
        [name for names in (alone, opening) for name in order if name in names and can_spare(name)][:1]
    )
    for name in order:
        if len(held) < round(TEST_SHARE * len(rules)) and can_spare(name):
            held.add(name)
    return held


def side_of_cases(held: set[str], in_handbook: Collection[str], deciding: Collection[str]) -> Side:
    if held.isdisjoint(in_handbook):
        return "train"
    return MIXED if held.isdisjoint(deciding) else "test"
