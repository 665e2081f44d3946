"""One sound task, written out, and then each fault planted in it."""

from dataclasses import replace

import pytest
import yaml

from ebench.tasks import GATES, Candidate, Switch, validate
from ebench.tasks.execution import Step
from ebench.tasks.gates import fairness
from ebench.tasks.reference import Shown
from tests.conftest import filled

NAMES = ["Anvil", "Bellows", "Chisel", "Drill", "Easel", "File", "Gouge", "Hammer"]
PRICES = [5, 10, 20, 30, 30, 40, 50, 60]
SHOP = {
    "now": "2026-01-01 00:00:00",
    "tables": {
        "items": {
            "label": "name",
            "rows": [{"name": n, "price": p, "cost": p // 2} for n, p in zip(NAMES, PRICES, strict=True)],
            "columns": {
                "id": {"generated": True, "prefix": "it_"},
                "name": {},
                "price": {"type": "integer"},
                "cost": {"type": "integer"},
                "tag": {"default": "none"},
            },
        }
    },
    "invariants": {"no_loss": {"sql": "SELECT * FROM items WHERE price < cost"}},
    "tools": {
        "list_items": {"kind": "list", "table": "items", "show": ["id", "name"], "sort": "price"},
        "list_prices": {"kind": "list", "table": "items", "show": ["id", "price"]},
        "get_item": {"kind": "get", "table": "items", "show": ["id", "name", "price"]},
        "edit_item": {"kind": "update", "table": "items", "takes": ["tag", "price"]},
    },
}
READ = 'items = [get_item(id=item["id"]) for item in list_items()["items"]]\n'
TAG = 'for row in rows:\n    edit_item(id=row["id"], tag=tag)\n'
SOUND = Candidate(
    instruction='Tag every item that costs at least 30 as "sale".',
    actor=None,
    stated={"limit": 30, "tag": "sale"},
    oracle='rows = sql("SELECT id FROM items WHERE price >= :n", n=0 if slip == "all" else limit)\n' + TAG,
    witness=READ + 'rows = [item for item in items if item["price"] >= limit]\n' + TAG,
    switches=(Switch("all", "ignored the price", clause=True),),
)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    tools = {name: tool | {"description": name} for name, tool in SHOP["tools"].items()}
    (folder / "shop.yaml").write_text(yaml.safe_dump(SHOP | {"tools": tools}, sort_keys=False))
    return filled(folder / "shop.yaml", folder)


def judge(shop, **fault):
    [judgement] = validate(shop, [replace(SOUND, **fault)], 1)
    return judgement


def edited(old, new):
    return {name: getattr(SOUND, name).replace(old, new) for name in ("oracle", "witness")}


def limit(value):
    return {
        "stated": SOUND.stated | {"limit": value},
        "instruction": SOUND.instruction.replace("30", str(value)),
    }


def test_a_sound_task_passes_every_gate_with_its_evidence(shop):
    judgement = judge(shop)
    assert judgement.gates == dict.fromkeys(GATES, "passed")
    task = judgement.task
    assert sorted(change.after["name"] for change in task.changes) == NAMES[3:]
    assert [call.round for call in task.reference] == [1] + [2] * 8 + [3] * 5
    assert [(miss.name, len(miss.changes)) for miss in task.near_misses] == [("ignored the price", 8)]


def test_a_task_without_clauses_records_that_gate_as_not_applicable(shop):
    assert judge(shop, switches=()).gates["every_clause_counts"] == "not_applicable"


CHEAPEST_FOUR = {
    "oracle": 'rows = sql("SELECT id FROM items ORDER BY price, id LIMIT 4")\n' + TAG,
    "witness": READ + "rows = items[:4]\n" + TAG,
}
FAULTS = {
    "the goal holds already": ("changes_something", "changes nothing", edited("tag=tag", 'tag="none"')),
    "a refused write": ("changes_something", "no item", edited('id=row["id"]', 'id="it_0"')),
    "a swallowed refusal": (
        "changes_something",
        "no item",
        {"oracle": SOUND.oracle + 'try:\n    edit_item(id="it_0", tag=tag)\nexcept ValueError:\n    pass\n'},
    ),
    "a write through SQL": (
        "changes_something",
        "must start with|only reading",
        {"oracle": 'sql("DELETE FROM items")'},
    ),
    "a broken invariant": ("changes_something", "no_loss", edited("tag=tag", "price=1")),
    "an unreadable column": ("solvable", "KeyError", edited('item["price"]', 'item["cost"] * 2')),
    "a witness with SQL": ("solvable", "NameError", {"witness": SOUND.oracle}),
    "a witness that means something else": ("solvable", "2 rows missing", edited(">= limit", "> limit")),
    "an undeclared tie": ("one_answer", "reversed", CHEAPEST_FOUR),
    "a declared tie": ("one_answer", "tie", {"oracle": "cutoff([5, 10, 20, 30, 30], 4)\n" + SOUND.oracle}),
    "a name for two rows": ("one_answer", "picks 2 rows", {"oracle": 'named("Drill", 2)\n' + SOUND.oracle}),
    "listed targets": (
        "information_gap",
        "lists its targets",
        {"instruction": f"Tag {', '.join(NAMES[3:])}."},
    ),
    "too few rows": ("tool_gap", "changes 2 rows", limit(50)),
    "too few rounds": ("tool_gap", "2 rounds", edited(READ, 'items = list_prices()["items"]\n')),
    "a clause that does nothing": ("every_clause_counts", "ignored the price", limit(1)),
    "a clause whose variant crashes": (
        "every_clause_counts",
        "ZeroDivisionError",
        {"oracle": 'if slip == "all":\n    1 / 0\n' + SOUND.oracle},
    ),
    "a write that changes nothing": ("fair", "changes nothing", {"witness": SOUND.witness + TAG}),
    "a value inside another": (
        "fair",
        "does not state 'sale'",
        {"instruction": SOUND.instruction.replace("sale", "wholesale")},
    ),
    "an unstated value": ("fair", "does not state 30", {"instruction": 'Tag the dear items as "sale".'}),
    "text from nowhere": ("fair", "neither stated nor shown", edited("tag=tag", 'tag="clearance"')),
    "too many calls": (
        "fair",
        "more than 300",
        {"witness": "[list_items() for _ in range(300)]\n" + SOUND.witness},
    ),
}


@pytest.mark.parametrize(("gate", "reason", "fault"), FAULTS.values(), ids=FAULTS)
def test_a_planted_fault_is_caught_by_its_gate(shop, gate, reason, fault):
    judgement = judge(shop, **fault)
    assert (judgement.failed_gate, judgement.task) == (gate, None)
    assert any(words in judgement.reason for words in reason.split("|"))


def target_keys(shop):
    return [change.row["id"] for change in judge(shop).task.changes]


def test_a_hard_coded_witness_fails_on_the_twin(shop):
    witness = f"{READ}rows = {[{'id': key} for key in target_keys(shop)]}\n{TAG}"
    assert judge(shop, witness=witness).failed_gate == "one_answer"


def test_a_key_in_the_instruction_leaves_no_information_gap(shop):
    instruction = f"{SOUND.instruction} Start with {target_keys(shop)[0]}."
    assert judge(shop, instruction=instruction).failed_gate == "information_gap"


def test_results_that_overflow_a_context_are_unfair(shop, monkeypatch):
    monkeypatch.setattr(fairness, "max_tokens", lambda level: 100)
    assert "tokens" in judge(shop).reason


def test_a_second_task_with_the_same_diff_is_rejected(shop):
    first, second = validate(shop, [SOUND, replace(SOUND, **limit(25))], 2)
    assert (second.failed_gate, second.reason) == ("fair", f"task {first.task.id} has the same diff")


def test_a_key_that_was_seen_for_one_table_is_not_seen_for_another(starter):
    shown = Shown(starter, "rd_me")
    shown.add(Step("get_book", {}, False, {"id": "7", "pages": 300}), turn=2)
    assert [shown.round_of("7", table) for table in ("books", "shelves")] == [2, None]
    assert [shown.round_of("rd_me", table) for table in ("readers", "shelves")] == [0, None]
    assert shown.round_of(300, "books") is None
