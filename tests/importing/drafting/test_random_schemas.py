from dataclasses import replace
from random import Random
from typing import get_args

import pytest

from ebench.domain.names import quoted
from ebench.domain.values import ColumnType
from ebench.errors import InputError
from ebench.importing.drafting import sizes
from ebench.importing.sources import Source, SourceColumn, SourceForeignKey, SourceTable
from tests.importing.drafting.drafts import drafted, filled

TABLES = ["users", "order", "Order Details", "größe", "客户", "select", "TBL_X", "a'b", "no", "2024", "a.b"]
COLUMNS = [
    *("name", "title", "status", "created_at", "due", "group", "Unit Price", "année", "名前", "now", "page"),
    *("me", "class", "on", "010", 'a"b', "x: y", "{z}", "#", "a.b", "notes", "line_no", "columns", "query"),
]


def random_source(seed):
    random = Random(seed)
    tables = []
    for name in random.sample(TABLES, random.randint(1, 6)):
        columns = [
            SourceColumn(column, random.choice(get_args(ColumnType)), nullable=random.random() < 0.4)
            for column in random.sample(COLUMNS, random.randint(2, 6))
        ]
        columns = [
            replace(c, values=("a", "no", "010")) if c.type == "text" and random.random() < 0.3 else c
            for c in columns
        ]
        key = random.choice([("id",), ("id",), (), (columns[0].name,), (columns[0].name, columns[1].name)])
        if key == ("id",):
            columns.insert(0, SourceColumn("id", random.choice(["integer", "text"]), autoincrement=True))
        checks = [f"{quoted(c.name)} > {random.randint(-5, 500)}" for c in columns if c.type == "decimal"]
        tables.append(SourceTable(name, tuple(columns), key, checks=tuple(checks)))
    return Source(tuple(_linked(random, table, tables) for table in tables))


def _linked(random, table, tables):
    columns, links = list(table.columns), []
    parents = [parent for parent in tables if parent.primary_key]
    for number in range(random.randint(0, 3) if parents else 0):
        parent, nullable = random.choice(parents), random.random() < 0.4
        added = [
            SourceColumn(f"ref{number} {name}", parent.column(name).type, nullable)
            for name in parent.primary_key
        ]
        columns += added
        rule = random.choice(["refuse", "cascade", "set_null"])
        links.append(SourceForeignKey(tuple(c.name for c in added), parent.name, parent.primary_key, rule))
    unique = [tuple(c.name for c in random.sample(columns, random.randint(1, 2)))] * (random.random() < 0.4)
    return replace(table, columns=tuple(columns), foreign_keys=tuple(links), unique=tuple(unique))


@pytest.mark.parametrize("seeds", [range(40), pytest.param(range(40, 300), marks=pytest.mark.slow)])
def test_a_random_schema_ends_in_an_orphan_free_database_or_a_named_constraint(tmp_path, monkeypatch, seeds):
    monkeypatch.setattr(sizes, "_TABLE_ROWS", 100)
    errors = {}
    for seed in seeds:
        domain = drafted(random_source(seed), tmp_path)
        try:
            filled(domain, tmp_path)
        except InputError as error:
            errors[seed] = str(error)
    named = ("did not satisfy the", "finds no row that meets")
    assert {seed: error for seed, error in errors.items() if not any(n in error for n in named)} == {}
    assert len(errors) <= len(seeds) // 8, errors
