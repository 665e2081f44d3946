from dataclasses import replace
from itertools import islice

import pytest

import ebench
from ebench.building.identity import environment_fingerprint
from ebench.checking import checked_domain
from ebench.environment import Environment, Journal
from ebench.errors import InputError
from ebench.tasks import compose, validate
from tests.cli.test_commands import command
from tests.conftest import DOMAINS

STARTER = (DOMAINS / "starter.yaml").read_text(encoding="utf-8")
QUERY = "{sql: SELECT id FROM readers ORDER BY name LIMIT 1}"
TASK = f"""
tasks:
  rename:
    instruction: Rename the first of my shelves, by name, to Attic.
    actor: {QUERY}
    states: {{name: Attic}}
    oracle: |
      shelf = sql("SELECT id FROM shelves WHERE reader_id = :me ORDER BY name")[0]["id"]
      update_shelf(id=shelf, name=name)
    witness: |
      update_shelf(id=pages(list_my_shelves)[0]["id"], name=name)
"""


@pytest.fixture
def having(starter, tmp_path):
    def having(task):
        (tmp_path / "starter.yaml").write_text(STARTER + task, encoding="utf-8")
        return Environment(checked_domain(tmp_path / "starter.yaml"), starter.path)

    return having


def judged(environment):
    return next(validate(environment, compose(environment, seed=0), 1))


def test_a_written_task_comes_first_and_is_exempt_only_from_difficulty(having, starter):
    environment = having(TASK)
    judgement = judged(environment)
    assert (judgement.task.source, [c.after["name"] for c in judgement.task.changes]) == (
        "written",
        ["Attic"],
    )
    exempt = [gate for gate, outcome in judgement.gates.items() if outcome != "passed"]
    assert exempt == ["information_gap", "tool_gap", "every_clause_counts"]
    assert list(islice(compose(environment, seed=0), 1, 3)) == list(islice(compose(starter, seed=0), 2))
    assert len({environment_fingerprint(each) for each in (environment, starter)}) == 1


def test_the_asker_is_a_label_or_a_query_and_never_a_key(having, starter):
    [reader] = starter.query(Journal(None), "SELECT * FROM readers ORDER BY name DESC LIMIT 1")
    assert judged(having(TASK.replace(QUERY, reader["name"]))).task.actor == reader["id"]
    for actor, cause in {
        reader["id"]: "is the name of 0 readers",
        f"{{sql: SELECT id FROM readers WHERE id = '{reader['id']}'}}": "holds a generated key",
        "{sql: SELECT id FROM readers}": "gives 20 rows",
    }.items():
        with pytest.raises(InputError, match=f"tasks.rename.actor: .*{cause}"):
            judged(having(TASK.replace(QUERY, actor)))


def test_a_key_must_come_from_a_result_or_the_instruction(having):
    key = judged(having(TASK)).task.changes[0].after["id"]
    stating = TASK.replace("the first of my shelves, by name,", f"shelf {key}").replace(
        "{name:", f"{{key: {key}, name:"
    )
    stating = stating.replace('pages(list_my_shelves)[0]["id"]', "key")
    environment = having(stating)
    task = judged(environment).task
    [hidden] = validate(
        environment, [replace(task, instruction=task.instruction.replace(key, f"x{key}x"))], 1
    )
    assert hidden.failed_gate == "information_gap"
    assert (
        judged(having(TASK.replace('pages(list_my_shelves)[0]["id"]', repr(key)))).failed_gate == "one_answer"
    )


@pytest.mark.parametrize(
    ("old", "new", "key", "cause"),
    [
        ("name: Attic", "name: Cellar", "states", "does not state"),
        ("FROM readers", "FROM reeders", "actor", 'Did you mean "readers"'),
        ("FROM shelves", "FROM shelfs", "oracle", 'Did you mean "shelves"'),
        ("id=shelf, name=name)", "id=shelf, name=name", "oracle", "not valid Python"),
        ("id=shelf,", "id=list_my_shelves(),", "oracle", "reads with sql"),
        ("pages(list_my_shelves)", "pages(list_shelves)", "witness", 'Did you mean "list_my_shelves"'),
        ("pages(list_my_shelves)", 'sql("SELECT 1")', "witness", "only the public tools"),
        (f"actor: {QUERY}", "", "rename", 'needs the key "actor"'),
    ],
)
def test_check_gives_the_line_of_a_fault(having, old, new, key, cause):
    with pytest.raises(InputError, match=cause) as caught:
        having(TASK.replace(old, new))
    line = (STARTER + TASK[: TASK.index(f" {key}:")]).count("\n") + 1
    assert f"starter.yaml:{line}: tasks.rename" in str(caught.value)


def test_written_tasks_build_alone_and_a_rejected_one_fails_the_build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file, build = tmp_path / "shop.yaml", ("build", "--domain", "shop.yaml", "--tasks", "1")
    file.write_text(STARTER.split("\nparts:")[0] + "\nderive: listed" + TASK, encoding="utf-8")
    assert "written tasks alone with --tasks 1" in command("check", "shop.yaml")[1]
    assert command(*build)[0] == 0
    assert [task.source for task in ebench.load("ebench-out", "shop").tasks] == ["written"]
    assert " written " in command("tasks")[1]
    file.write_text(STARTER + TASK.replace("shelves)[0]", "shelves)[1]"), encoding="utf-8")
    code, printed = command(*build)
    assert code == 1
    assert "The written task rename" in printed and "failed the gate solvable" in " ".join(printed.split())


def test_a_write_that_changes_nothing_is_left_out_of_the_reference_and_harms_no_solver(having):
    again = '      update_shelf(id=pages(list_my_shelves)[0]["id"], name=name)\n'
    environment = having(TASK + again)
    task = judged(environment).task
    assert [call.tool for call in task.reference] == ["list_my_shelves", "update_shelf"]
    episode = task.episode(environment)
    assert all(episode.call(call.tool, call.arguments).ok for call in task.reference * 2)
    assert episode.grade().passed
