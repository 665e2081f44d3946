import sqlite3
from contextlib import closing

import pytest

from ebench.domain import read_domain
from ebench.domain.schema import empty_database
from ebench.environment import Environment, Episode, Scenario
from tests.conftest import DOMAINS
from tests.domains import meeting, moba, music, starter
from tests.fill.violations import violations

SPECIFIED = {"meeting": meeting, "moba": moba, "music": music, "starter": starter}
SOURCES = {path.stem: path for path in DOMAINS.glob("[!._]*")}


def each(kind):
    cases = [(name, case) for name, module in SPECIFIED.items() for case in getattr(module, kind)]
    return pytest.mark.parametrize(
        ("name", "case"), cases, ids=[f"{name}.{case.tool}" for name, case in cases]
    )


@pytest.fixture(scope="module")
def environments(tmp_path_factory):
    found = {}
    for name, module in SPECIFIED.items():
        domain, _ = read_domain(SOURCES[name])
        path = tmp_path_factory.mktemp(name) / "database.sqlite"
        with closing(empty_database(domain)) as rows, closing(sqlite3.connect(path)) as file:
            for table, cells in module.ROWS.items():
                rows.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(cells[0]))})", cells)
            rows.backup(file)
        assert violations(domain, path) == {}
        found[name] = Environment(domain, path)
    return found


def attempt(environment, name, case):
    tool = environment.tools[case.tool]
    scenario = Scenario(tools=(tool.schema(),) if tool.spec.only_for else ())
    episode = Episode(environment, case.actor or SPECIFIED[name].ACTOR, scenario=scenario)
    result = episode.call(case.tool, case.arguments)
    return result, [described(environment.domain, change) for change in episode.changes()]


def described(domain, change):
    if change.op == "insert":
        return "insert", change.table, change.after
    key = tuple(change.before[column] for column in domain.tables[change.table].primary_key)
    if change.op == "delete":
        return "delete", change.table, key
    return (
        "update",
        change.table,
        key,
        {c: cell for c, cell in change.after.items() if cell != change.before[c]},
    )


@each("WRITES")
def test_a_write_tool_changes_exactly_the_expected_rows(environments, name, case):
    result, changes = attempt(environments[name], name, case)
    assert result.ok, result.error
    assert [change for change in case.changes if change not in changes] == []
    assert [change for change in changes if change not in case.changes] == []
    assert len(changes) == len(case.changes)


@each("REFUSALS")
def test_a_refused_call_says_why_and_changes_nothing(environments, name, case):
    result, changes = attempt(environments[name], name, case)
    assert not result.ok
    assert case.message in result.error
    assert changes == []


# The two that `everyday` adds to those of its products are in test_everyday.py.
@pytest.mark.parametrize("name", sorted(SOURCES.keys() - {"everyday"}))
def test_every_bundled_write_tool_has_expected_rows(name):
    domain, _ = read_domain(SOURCES[name])
    writers = {tool for tool, spec in domain.tools.items() if spec.writes}
    assert {case.tool for case in SPECIFIED[name].WRITES} == writers
