"""A domain from a stranger is safe to build."""

import re
from itertools import islice

import pytest
import yaml

from ebench.checking import checked_domain
from ebench.environment import Journal, Refusal
from ebench.errors import InputError
from ebench.fill import fill
from ebench.tasks import compose, validate
from tests.cli.test_commands import command
from tests.conftest import DOMAINS, filled
from tests.fill.violations import violations

STARTER = (DOMAINS / "starter.yaml").read_text(encoding="utf-8")
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
FOREVER = f"({ENDLESS}SELECT max(i) FROM n)"
LARGE = "hex(zeroblob(500000))"


@pytest.fixture
def write(tmp_path):
    def write(table=(), column=(), **sections):
        columns = {"id": {"generated": True}, "a": dict(column)}
        tables = {"t": {"rows": 5, "columns": columns, **dict(table)}}
        (tmp_path / "d.yaml").write_text(
            yaml.safe_dump({"now": "2025-01-01", "tables": tables, **sections}, sort_keys=False)
        )
        return tmp_path / "d.yaml"

    return write


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("ebench.fill.database.STATEMENT_SECONDS", 0.05)
    monkeypatch.setattr("ebench.environment.database._CALL_SECONDS", 0.05)


def tool(**keys):
    return {"tools": {"go": {"kind": "sql", "description": "Goes.", **keys}}}


def places(sql):
    task = {"instruction": "Go.", "oracle": f"sql({sql!r})", "witness": "pass"}
    return [
        {"table": {"checks": f"1); {sql}; --"}},
        {"table": {"rows": {"sql": sql}}},
        {"column": {"fill": {"sql": f"1); {sql}; --"}}},
        {"column": {"fill": {"derive": f"1); {sql}; --"}}},
        {"invariants": {"i": {"sql": sql}}},
        {"invariants": {"i": {"sql": "SELECT 1", "repair": sql}}},
        tool(query=sql),
        tool(effects=sql),
        tool(query="SELECT 1", guards=[{"when": f"1); {sql}; --", "message": "No."}]),
        {"parts": {"p": {"kind": "source", "of": "t", "phrase": "them", "code": "[]", "sql": sql}}},
        {"tasks": {"w": task}},
    ]


@pytest.mark.parametrize(
    "sql",
    [
        "ATTACH 'made.db' AS other",
        "VACUUM INTO 'made.db'",
        "DROP TABLE t",
        "PRAGMA writable_schema = ON",
        "UPDATE sqlite_master SET sql = ''",
        "SELECT load_extension('made.db')",
        "SELECT file FROM pragma_database_list",
    ],
)
def test_sql_cannot_leave_the_tables_wherever_it_stands(write, tmp_path, monkeypatch, sql):
    monkeypatch.chdir(tmp_path)
    for place in places(sql):
        with pytest.raises(InputError, match=r"d.yaml:\d+: .*(SQL|one expression)"):
            checked_domain(write(**place))
    assert not (tmp_path / "made.db").exists()


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        ({"table": {"checks": FOREVER}}, "cannot hold a query"),
        ({"table": {"checks": "1) /*"}}, "one expression"),
        ({"table": {"rows": {"sql": f"SELECT {FOREVER} AS a"}}}, "ran for more than"),
        ({"column": {"fill": {"sql": FOREVER}}}, "ran for more than"),
        ({"column": {"fill": {"derive": FOREVER}}}, "ran for more than"),
        ({"invariants": {"i": {"sql": f"SELECT {FOREVER}"}}}, "ran for more than"),
        (
            {"invariants": {"i": {"sql": "SELECT 1", "repair": f"UPDATE t SET a = {FOREVER}"}}},
            "ran for more than",
        ),
        ({"table": {"checks": "length(zeroblob(900000000) || a) > 0"}}, "too big"),
    ],
)
def test_endless_sql_ends_the_fill_with_its_place(write, tmp_path, impatient, place, cause):
    with pytest.raises(InputError, match=cause):
        environment = filled(write(**place), tmp_path)
        violations(environment.domain, environment.path)


def test_a_tool_that_never_ends_stops_the_build_after_three_candidates(tmp_path, impatient):
    text = STARTER.replace(
        "description: Lists your shelves.", "description: Lists.\n    guards: [{message: No, when: '%s'}]"
    )
    (tmp_path / "d.yaml").write_text(text.replace("%s", FOREVER), encoding="utf-8")
    environment = filled(tmp_path / "d.yaml", tmp_path)
    with pytest.raises(InputError, match=r"3 candidates ran into a time limit.*list_my_shelves"):
        list(validate(environment, islice(compose(environment, seed=0), 30), 30))


def test_a_program_cannot_catch_time_limits_and_go_on(write, tmp_path, impatient, monkeypatch):
    monkeypatch.setattr("ebench.tasks.execution._HOST_SECONDS", 0.2)
    oracle = f"while True:\n  try:\n    sql('SELECT {FOREVER}')\n  except Exception:\n    pass"
    environment = filled(
        write(tasks={"w": {"instruction": "Go.", "oracle": oracle, "witness": "pass"}}), tmp_path
    )
    [judgement] = validate(environment, compose(environment, seed=0), 1)
    assert "passed the time limit" in judgement.reason


def test_an_oracles_reports_count_towards_its_time(write, tmp_path, monkeypatch):
    monkeypatch.setattr("ebench.tasks.execution._HOST_SECONDS", 0)
    task = {"instruction": "Go.", "oracle": "while True:\n  named('a', 1)", "witness": "pass"}
    environment = filled(write(tasks={"w": task}), tmp_path)
    [judgement] = validate(environment, compose(environment, seed=0), 1)
    assert "up to named, passed the time limit" in judgement.reason


def test_huge_results_and_writes_are_refused(write, tmp_path, monkeypatch):
    monkeypatch.setattr("ebench.domain.sql.MAX_RESULT_BYTES", 10_000_000)
    monkeypatch.setattr("ebench.environment.database._MAX_WRITTEN_BYTES", 10_000_000)
    monkeypatch.setattr("ebench.fill.rows.MAX_CHARACTERS", 3_000_000)
    environment = filled(
        write(**tool(effects=f"{ENDLESS}INSERT INTO t SELECT i, {LARGE} FROM n LIMIT 20")), tmp_path
    )
    with pytest.raises(Refusal, match="larger than the limit"):
        environment.query(Journal(None), f"{ENDLESS}SELECT {LARGE} FROM n")
    with pytest.raises(Refusal, match="writes more than the limit"):
        environment.call(journal := Journal(None), "go", {})
    assert environment.query(journal, "SELECT count(*) AS n FROM t") == [{"n": 5}]
    with pytest.raises(InputError, match="larger than the limit"):
        filled(write(table={"rows": {"sql": f"{ENDLESS}SELECT {LARGE} AS a FROM n"}}), tmp_path)
    with pytest.raises(InputError, match="beyond the limit"):
        filled(write(column={"fill": {"sql": LARGE}}), tmp_path)


def test_a_program_cannot_pile_up_results(write, tmp_path, monkeypatch):
    monkeypatch.setattr("ebench.tasks.execution.MAX_RESULT_BYTES", 3_000_000)
    task = {"instruction": "Go.", "oracle": "while True:\n  go()", "witness": "pass"}
    tools = tool(query=f"SELECT {LARGE} AS a", effects="DELETE FROM t")
    environment = filled(write(tasks={"w": task}, **tools), tmp_path)
    [judgement] = validate(environment, compose(environment, seed=0), 1)
    assert "hold more than the limit" in judgement.reason


@pytest.mark.parametrize("text", ["{a.__class__}", "{id.__class__.__mro__}", "{{ 7 * 7 }}", "{id!r}", "{0}"])
def test_a_pattern_has_names_and_no_expressions(write, text):
    with pytest.raises(InputError, match="not a word list or a column"):
        checked_domain(write(column={"fill": {"pattern": text}}))


def test_faker_offers_no_python_and_programs_no_files(write, tmp_path):
    for method in ("__class__", "pyobject", "add_provider"):
        with pytest.raises(InputError, match="cannot be"):
            checked_domain(write(column={"fill": {"faker": method}}))
    task = {
        "instruction": "Go.",
        "oracle": f"open({str(tmp_path / 'made')!r}, 'w').write('x')",
        "witness": "pass",
    }
    environment = filled(write(tasks={"w": task}), tmp_path)
    [judgement] = validate(environment, compose(environment, seed=0), 1)
    assert "the oracle failed" in judgement.reason
    assert not (tmp_path / "made").exists()


def test_word_lists_cannot_multiply_without_end(write, tmp_path):
    words = {f"w{n}": [f"{{w{n + 1}}}" * 100] for n in range(6)} | {"w6": [""]}
    with pytest.raises(InputError, match="1,000 slots"):
        filled(write(column={"fill": {"pattern": "{w0}"}}, words=words), tmp_path)


DOUBLING = ", ".join(f"w{n + 1} AS (SELECT * FROM w{n} UNION ALL SELECT * FROM w{n})" for n in range(18))
TOO_MUCH = {
    "bytes": "a: " + "x" * 2_000_000,
    "nesting": "a: " + "[" * 5_000 + "]" * 5_000,
    "aliases": "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9)),
    "aliased text": f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 100}]",
    "a loop": "a: &a [*a]",
    "tables": "now: 2025-01-01\ntables:\n" + "".join(f"  t{n}: {{columns: {{id: }}}}\n" for n in range(501)),
    "columns": "now: 2025-01-01\ntables:\n t:\n  columns:\n" + "".join(f"   c{n}:\n" for n in range(501)),
    "rows": STARTER.replace("rows: 240", "rows: 10_000_001"),
    "WITH tables": STARTER.replace(
        "SELECT s.* FROM", f"WITH w0 AS (SELECT 1), {DOUBLING} SELECT s.* FROM w18,"
    ),
}


@pytest.mark.parametrize("what", TOO_MUCH)
def test_a_file_beyond_a_limit_is_refused(tmp_path, what):
    (tmp_path / "d.yaml").write_text(TOO_MUCH[what], encoding="utf-8")
    with pytest.raises(InputError, match="the limit"):
        checked_domain(tmp_path / "d.yaml")


def test_a_folder_of_too_many_files_is_refused(tmp_path):
    for number in range(101):
        (tmp_path / f"{number}.yaml").write_text("words:")
    with pytest.raises(InputError, match="limit of 100 YAML files"):
        checked_domain(tmp_path)


def test_too_large_a_scale_is_refused_before_any_row_is_made(starter, tmp_path):
    with pytest.raises(InputError, match=r"shelf_books.rows asks for more than the limit"):
        fill(starter.domain, tmp_path / "new" / "d.sqlite", seed=0, scale=20_000)
    assert not (tmp_path / "new").exists()


def tables(**rows):
    return {name: {"rows": count, "columns": {"id": {"generated": True}}} for name, count in rows.items()}


def children(parents, each):
    child = {"rows": {"per": "t_id", "range": each}, "columns": {"id": {"generated": True}}}
    child["columns"]["t_id"] = {"references": "t"}
    return {"tables": tables(t=parents) | {"c": child}}


SLOTS = {f"w{n}": [f"{{w{n + 1}}}" * 100] for n in range(2)} | {"w2": [""]}
BEYOND = {
    "rows in all": ({"tables": tables(a=9_000_000, b=9_000_000, c=9_000_000, d=9_000_000)}, "in all tables"),
    "certain children": (children(1_000_000, [11, 12]), "10,000,000 rows"),
    "likely children": (children(1_000_000, [0, 40]), "10,000,000 rows"),
    "characters": ({"table": {"rows": 5_000_000}, "column": {"fill": {"pattern": "x" * 300}}}, "characters"),
    "a text": (
        {"column": {"fill": {"pattern": "{w}{w}"}}, "words": {"w": ["x" * 6_000]}},
        "10,000 characters",
    ),
    "slots": ({"column": {"fill": {"pattern": "{w0}"}}, "words": SLOTS}, "1,000 slots"),
    "a value": ({"column": {"fill": {"sql": "hex(zeroblob(3000000))"}}}, "too big"),
    "a LIKE pattern": (tool(query=f"SELECT a FROM t WHERE a LIKE '{'x' * 1_001}'"), "1,000 bytes"),
    "a result": ({"table": {"rows": {"sql": f"{ENDLESS}SELECT {LARGE} AS a FROM n"}}}, "larger than|ran for"),
    "a fill's time": ({"column": {"fill": {"sql": FOREVER}}}, "ran for more than"),
    "an invariant's time": ({"invariants": {"i": {"sql": f"SELECT {FOREVER}"}}}, "ran for more than"),
}


@pytest.mark.parametrize("what", BEYOND)
def test_check_refuses_a_domain_beyond_a_limit_with_its_line(write, impatient, what):
    keys, cause = BEYOND[what]
    code, printed = command("check", str(write(**keys)))
    assert code == 2 and re.search(rf"d.yaml:\d+: .*({cause})", printed), printed


def test_check_passes_a_large_domain_until_the_scale_takes_it_beyond_a_limit(write):
    file = str(write(**children(1_000_000, [0, 18])))
    assert command("check", file)[0] == 0
    code, printed = command("check", file, "--scale", "11")
    assert code == 2 and re.search(r"d.yaml:\d+: tables.t.rows .*the limit", printed)
