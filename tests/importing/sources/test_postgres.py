import os
import shutil
import socket
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest

from ebench.errors import InputError
from ebench.importing.sources import SourceForeignKey, read_source
from tests.cli.test_commands import command

pytestmark = pytest.mark.slow

SCHEMA = r"""
CREATE SCHEMA sales;
CREATE TYPE mood AS ENUM ('calm', 'it''s fine');
CREATE DOMAIN stars AS integer;
CREATE TABLE users (
  id serial PRIMARY KEY, "Full Näme" varchar(40) NOT NULL UNIQUE, mood mood NOT NULL DEFAULT 'calm',
  boss integer REFERENCES users ON DELETE SET NULL, tags text[] DEFAULT '{}', extra jsonb, photo bytea,
  token uuid DEFAULT gen_random_uuid(), seen timestamptz DEFAULT now(), active boolean DEFAULT true,
  rank stars DEFAULT -1, mail text CHECK (mail ~ '@'));
CREATE TABLE sales."order" (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, user_id integer NOT NULL REFERENCES users ON DELETE CASCADE,
  state varchar(9) NOT NULL CHECK (state IN ('new', 'paid')), total numeric(8,2) CHECK (total >= 0),
  note text CHECK (note NOT IN ('a', 'b')), day date CHECK (day > '2001-01-01'), CHECK (char_length(note) < 90));
CREATE UNIQUE INDEX ON sales."order" (user_id, note);
CREATE UNIQUE INDEX ON sales."order" (user_id) WHERE state = 'new';
CREATE TABLE log (at date NOT NULL, line text) PARTITION BY RANGE (at);
CREATE TABLE log_all PARTITION OF log DEFAULT;
CREATE VIEW calm AS SELECT id FROM users;
CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $f$ BEGIN CREATE TABLE no (a int); RETURN NEW; END $f$;
CREATE TRIGGER touched BEFORE UPDATE ON users FOR EACH ROW EXECUTE FUNCTION touch();
INSERT INTO users ("Full Näme", tags, extra, photo, token, seen)
  VALUES ('O''Hara; (', '{a,b}', '{"k": 1}', '\x00ff', NULL, '2024-01-01 12:00+02');
INSERT INTO users ("Full Näme", seen) VALUES ('Never', 'infinity');
INSERT INTO log SELECT '2024-01-01', n FROM generate_series(1, 5000) n;
"""


@pytest.fixture(scope="module")
def server():
    """A server of this test's own, as its URL and the folder of its programs."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin/initdb")).parent
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as home:
        Path(home, "password").write_text("hunter2")
        if user:
            for path in (home, Path(home, "password")):
                shutil.chown(path, user)

        def run(program, *arguments):
            subprocess.run([programs / program, *arguments], user=user, cwd=home, check=True)

        run(
            "initdb",
            "-D",
            "data",
            "-U",
            "ann",
            "-A",
            "md5",
            "--pwfile=password",
            "-E",
            "UTF8",
            "--locale=C",
            "-N",
        )
        run("pg_ctl", "-D", "data", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {home} -F", "start")
        try:
            url = f"postgresql://ann:hunter2@127.0.0.1:{port}/postgres"
            subprocess.run(
                [programs / "psql", "-v", "ON_ERROR_STOP=1", url], input=SCHEMA.encode(), check=True
            )
            yield url, programs
        finally:
            run("pg_ctl", "-D", "data", "-m", "immediate", "stop")


def test_a_server_gives_its_keys_checks_and_rows(server):
    source = read_source(server[0])
    users, order = source.table("users"), source.table("order")
    assert {table.name for table in source.tables} == {"users", "order", "log"}
    assert (users.column("mood").values, users.column("mood").default) == (("calm", "it's fine"), "calm")
    assert (users.column("rank").type, users.column("rank").default) == ("integer", -1)
    assert order.column("state").values == ("new", "paid") and order.column("id").autoincrement
    assert order.foreign_keys == (SourceForeignKey(("user_id",), "users", ("id",), "cascade"),)
    assert set(order.checks) == {
        "total >= 0",
        "NOT note IN ('a', 'b')",
        "day > '2001-01-01'",
        "LENGTH(note) < 90",
    }
    assert {"view calm", "trigger touched", "function touch"} < set(source.skipped)
    first, second = source.sample("users").rows
    assert [first[name] for name in ("tags", "extra", "photo", "seen", "active")] == [
        '["a", "b"]',
        '{"k": 1}',
        "00ff",
        "2024-01-01 10:00:00",
        1,
    ]
    assert second["seen"] is None
    log = source.sample("log")
    assert log.count == 5000 and 1000 < len(log.rows) <= 2000 and int(log.rows[-1]["line"]) > 4900


@pytest.mark.parametrize(
    "flags", [[], ["--schema-only", "--clean"], ["--inserts", "--quote-all-identifiers"]]
)
def test_a_dump_gives_the_same_tables_as_its_server(server, tmp_path, flags):
    url, programs = server
    subprocess.run([programs / "pg_dump", *flags, "-f", tmp_path / "dump.sql", url], check=True)
    dumped = read_source(str(tmp_path / "dump.sql"))

    def plain(source):
        return {
            table.name: replace(
                table,
                columns=tuple(replace(column, declared="") for column in table.columns),
                checks=tuple(sorted(table.checks)),
            )
            for table in source.tables
        }

    assert plain(dumped) == plain(read_source(url))
    assert {"view calm", "trigger touched", "function touch"} < {
        line.partition(": ")[2] for line in dumped.skipped
    }


def test_a_wrong_password_is_not_shown(server):
    with pytest.raises(InputError, match="authentication failed") as raised:
        read_source(server[0].replace("hunter2", "hunter3"))
    assert "hunter3" not in str(raised.value)


def test_init_keeps_a_servers_rows_and_not_its_password(server, tmp_path):
    code, printed = command("init", str(tmp_path / "shop.yaml"), "--from", server[0], "--keep-data")
    assert code == 0, printed
    assert "users.seen is not a valid datetime: 1 row, value emptied" in printed
    assert "hunter2" not in printed and not any(b"hunter2" in f.read_bytes() for f in tmp_path.iterdir())
