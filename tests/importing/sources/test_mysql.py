import getpass
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from tenacity import Retrying, stop_after_delay, wait_fixed

from ebench.errors import InputError
from ebench.importing.sources import SourceForeignKey, read_source
from tests.cli.test_commands import command

pytestmark = pytest.mark.slow

SCHEMA = r"""
CREATE DATABASE shop CHARACTER SET utf8mb4;
CREATE USER ann@'127.0.0.1' IDENTIFIED BY 'hunter2';
GRANT ALL ON shop.* TO ann@'127.0.0.1';
USE shop;
CREATE TABLE users (
  id int unsigned AUTO_INCREMENT PRIMARY KEY, `Full Näme` varchar(40) COLLATE utf8mb4_bin NOT NULL UNIQUE,
  mood enum('calm', 'it''s fine') NOT NULL DEFAULT 'calm', boss int unsigned, photo blob, born year, wakes time,
  active boolean NOT NULL DEFAULT true, flag bit(1) DEFAULT b'1', extra json, tags set('a', 'b'),
  note varchar(20) DEFAULT 'it''s 100%', seen timestamp NULL DEFAULT current_timestamp ON UPDATE current_timestamp,
  FOREIGN KEY (boss) REFERENCES users (id) ON DELETE SET NULL);
CREATE TABLE `order` (
  id bigint AUTO_INCREMENT PRIMARY KEY, user_id int unsigned NOT NULL, `key` char(3), items tinyint unsigned DEFAULT 1,
  state varchar(9) NOT NULL CHECK (state IN ('new', 'paid')), total decimal(8, 2) DEFAULT 1.5,
  twice decimal(9, 2) AS (total * 2), CONSTRAINT positive CHECK (total >= 0), UNIQUE KEY (user_id, `key`),
  KEY (state), FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE);
CREATE TABLE `5% off` (n int);
CREATE TABLE log (n int NOT NULL);
CREATE VIEW calm AS SELECT id FROM users;
CREATE TRIGGER touched BEFORE UPDATE ON users FOR EACH ROW SET NEW.active = 1;
SET sql_mode = '';
INSERT INTO users (`Full Näme`, photo, born, wakes, extra, tags, seen)
  VALUES ('O''Hara; (', x'00ff', 1990, '07:30', '{"k": 1}', 'a,b', '2024-01-01 12:00'),
  ('Never', NULL, NULL, NULL, NULL, NULL, '0000-00-00');
INSERT INTO `order` (user_id, state) VALUES (1, 'new');
INSERT INTO log SELECT seq FROM seq_1_to_5000;
"""


def run(program, *arguments, **options):
    return subprocess.run(
        [program, "--no-defaults", *arguments], check=True, stdout=subprocess.PIPE, **options
    ).stdout


@pytest.fixture(scope="module")
def server():
    """A MariaDB of this test's own, as its URL and the arguments that reach it as its owner."""
    daemon = shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")
    assert daemon, "Install mariadb-server."
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as home:
        settings = [f"--datadir={home}/data", f"--user={getpass.getuser()}", "--innodb-log-file-size=4M"]
        run("mariadb-install-db", *settings, "--auth-root-authentication-method=normal", "--skip-test-db")
        local = f"--socket={Path(home, 'socket')}"
        address = ["--bind-address=127.0.0.1", f"--port={port}", "--skip-name-resolve", local]
        owner = [local, "--user=root", "--default-character-set=utf8mb4"]
        with subprocess.Popen([daemon, "--no-defaults", *settings, *address]) as process:
            try:
                Retrying(stop=stop_after_delay(60), wait=wait_fixed(0.2))(
                    run, "mariadb", *owner, "-e", "DO 1"
                )
                run("mariadb", *owner, input=SCHEMA.encode())
                yield f"mysql://ann:hunter2@127.0.0.1:{port}/shop", owner
            finally:
                process.kill()


@pytest.mark.parametrize("scheme", ["mysql", "mariadb"])
def test_a_server_gives_its_keys_checks_and_rows(server, scheme):
    source = read_source(server[0].replace("mysql", scheme))
    users, order = source.table("users"), source.table("order")
    assert {table.name for table in source.tables} == {"users", "order", "log", "5% off"}
    assert (users.column("mood").values, users.column("mood").default) == (("calm", "it's fine"), "calm")
    assert (users.column("Full Näme").max_length, users.column("note").default) == (40, "it's 100%")
    assert [users.column(name).type for name in ("active", "flag", "extra")] == ["boolean", "boolean", "json"]
    assert users.column("flag").default == 1
    assert users.column("seen").default_now and order.column("id").autoincrement
    assert (order.column("total").precision, order.column("total").places) == (8, 2)
    assert (order.column("state").values, order.unique) == (("new", "paid"), (("user_id", "key"),))
    assert order.foreign_keys == (SourceForeignKey(("user_id",), "users", ("id",), "cascade"),)
    assert {"total >= 0", "items >= 0"} <= set(order.checks)
    assert {"view calm", "trigger touched"} < set(source.skipped)
    first, second = source.sample("users").rows
    assert [first[name] for name in ("Full Näme", "photo", "born", "wakes", "flag", "tags", "seen")] == [
        "O'Hara; (",
        "00ff",
        1990,
        "07:30:00",
        1,
        "a,b",
        "2024-01-01 12:00:00",
    ]
    assert second["seen"] is None
    log = source.sample("log")
    assert log.count == 5000 and 1000 < len(log.rows) <= 2000 and log.rows[-1]["n"] > 4900


@pytest.mark.parametrize("flags", [[], ["--no-data", "--compact"], ["--databases", "--complete-insert"]])
def test_a_dump_gives_the_same_tables_as_its_server(server, tmp_path, flags):
    (file := tmp_path / "dump.sql").write_bytes(run("mariadb-dump", *server[1], *flags, "shop"))
    dumped = read_source(str(file))

    assert set(dumped.tables) == set(read_source(server[0]).tables)
    assert {"view calm", "trigger touched"} < {line.partition(": ")[2] for line in dumped.skipped}
    assert not [line for line in dumped.skipped if "could not be read" in line]


def test_a_wrong_password_is_not_shown(server):
    with pytest.raises(InputError, match="Access denied") as raised:
        read_source(server[0].replace("hunter2", "hunter3"))
    assert "hunter3" not in str(raised.value)


def test_a_url_without_a_database_says_so(server):
    with pytest.raises(InputError, match="names no database"):
        read_source(server[0].removesuffix("shop"))


def test_init_keeps_the_rows_of_a_part_and_not_the_password(server, tmp_path):
    flags = ["--from", server[0], "--keep-data", "--tables", "users,order"]
    code, printed = command("init", str(tmp_path / "shop.yaml"), *flags)
    assert code == 0, printed
    assert "2 tables" in printed and "users.seen is not a valid datetime: 1 row, value emptied" in printed
    assert "hunter2" not in printed and not any(b"hunter2" in f.read_bytes() for f in tmp_path.iterdir())
