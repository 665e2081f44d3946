"""How long a large schema takes to import."""

import os
from collections.abc import Iterator
from statistics import median

from benchmarks.machine import ebench
from benchmarks.suite import Row, Suite

TABLES = 300


def schema(tables: int) -> str:
    """As pg_dump writes one: keys come after the tables, and each table but the first refers to two before it."""
    creates, keys = [], []
    for n in range(tables):
        parents = {"owner_id": n // 10, "source_id": n // 2} if n else {}
        creates.append(
            f"""CREATE TABLE public.record_{n}s (
    id bigint NOT NULL, {"".join(f"{column} bigint NOT NULL, " for column in parents)}
    name character varying(80) NOT NULL, description text, amount numeric(9,2) CHECK (amount >= 0),
    status text DEFAULT 'open'::text NOT NULL CHECK (status = ANY (ARRAY['open'::text, 'closed'::text])),
    is_public boolean DEFAULT false NOT NULL, due_on date,
    created_at timestamp without time zone DEFAULT now() NOT NULL, updated_at timestamp without time zone);"""
        )
        alter = f"ALTER TABLE ONLY public.record_{n}s ADD"
        keys += [
            f"{alter} PRIMARY KEY (id);",
            f"CREATE UNIQUE INDEX ON public.record_{n}s USING btree (name);",
        ]
        keys += [
            f"{alter} FOREIGN KEY ({c}) REFERENCES public.record_{to}s(id);" for c, to in parents.items()
        ]
    return "\n".join((*creates, *keys))


def importing(suite: Suite) -> Iterator[Row]:
    """CPU time of `ebench init --from` in a new process: start-up, reading, drafting and the checks."""
    (file := suite.scratch / "large.sql").write_text(schema(TABLES), encoding="utf-8")
    spent = []
    for repeat in range(suite.repeats):
        before = os.times()
        ebench("init", suite.scratch / f"large_{repeat}.yaml", "--from", file)
        after = os.times()
        spent.append(
            after.children_user + after.children_system - before.children_user - before.children_system
        )
    measure = f"Importing {TABLES} tables of 11 columns, CPU time"
    yield Row(measure, "30 s", f"{median(spent):.1f} s", str(suite.repeats))
