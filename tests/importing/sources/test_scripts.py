"""Scripts as tools write them, what is reported of them, and a part of one."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from ebench.domain import read_domain
from ebench.errors import InputError
from ebench.importing.sources import SourceForeignKey, read_source
from ebench.importing.sources.source import SAMPLE_ROWS
from tests.cli.test_commands import command
from tests.importing.sources.test_ddl import read

INPUTS = Path(__file__).parent / "inputs"
PARENT = "CREATE TABLE a (id int PRIMARY KEY);\nCREATE TABLE b (id int PRIMARY KEY, a_id int);\n"
LINK = "ALTER TABLE b ADD CONSTRAINT fk FOREIGN KEY (a_id) REFERENCES a (id)"
STUDIO = """USE [Fleet]
GO
SET ANSI_NULLS ON
GO
CREATE TYPE [dbo].[Seats] FROM [smallint] NOT NULL
GO
IF NOT EXISTS (SELECT * FROM sys.objects WHERE name = N'Van')
BEGIN
CREATE TABLE [dbo].[Van](
  [Id] [int] IDENTITY(1,1) NOT FOR REPLICATION NOT NULL,
  [Note] [nvarchar](max) NULL CONSTRAINT [DF_Note] DEFAULT (N'one
GO
two'),
  [Doors] [tinyint] NOT NULL, [Seats] [dbo].[Seats], [Sold] [bit] NOT NULL, [State] [char](1), [At] [datetime2](7),
  [Tows] [int] FOREIGN KEY REFERENCES [dbo].[Van] ([Id]) ON DELETE SET NULL,
  CONSTRAINT [PK] PRIMARY KEY CLUSTERED ([Id] ASC) WITH (PAD_INDEX = OFF) ON [PRIMARY],
  INDEX [ix] NONCLUSTERED ([Doors])
) ON [PRIMARY] TEXTIMAGE_ON [PRIMARY]
END
go
ALTER TABLE [dbo].[Van] ADD CONSTRAINT [DF_Sold] DEFAULT ((0)) FOR [Sold]
ALTER TABLE [dbo].[Van] ADD DEFAULT (sysutcdatetime()) FOR [At]
ALTER TABLE [dbo].[Van] WITH CHECK ADD CONSTRAINT [CK] CHECK (([State]='a' OR [State]='b' OR [State]='c'))
ALTER TABLE [dbo].[Van] CHECK CONSTRAINT [CK]
ALTER TABLE Van ADD Plate nchar(7), CHECK (Plate LIKE '[A-Z]%')
CREATE UNIQUE NONCLUSTERED INDEX u ON Van (Plate DESC) INCLUDE (Doors) WITH (ONLINE = OFF)
INSERT Van (Doors, Note) VALUES (4, N'é') INSERT Van (Doors) VALUES (2)
GO
CREATE PROCEDURE p AS SELECT 1; CREATE TABLE scratch (a int);
GO
"""


def links(source):
    return [
        (table.name, *link.columns, link.parent) for table in source.tables for link in table.foreign_keys
    ]


def test_foreign_keys_in_do_blocks_are_kept():
    source = read_source(str(INPUTS / "do-block.sql"))
    assert links(source) == [("seats", "holder", "people"), ("seats", "home", "clubs")]
    assert not source.skipped


@pytest.mark.parametrize(
    "script",
    [
        f"DO $x$ BEGIN IF NOT EXISTS (SELECT 1 FROM pg_constraint) THEN {LINK}; END IF; END $x$;",
        f"DO LANGUAGE plpgsql $$ DECLARE n int; BEGIN BEGIN {LINK}; EXCEPTION WHEN others THEN NULL; END; END $$",
        f"DO 'BEGIN {LINK}; END';",
        f"CREATE INDEX i ON b (a_id)\n{LINK}",
        f"/* a /* nested */ comment's end */ {LINK} DEFERRABLE INITIALLY DEFERRED NOT VALID;",
        f"GO\nIF OBJECT_ID('fk') IS NULL {LINK}\nPRINT 'done'\nGO 2",
        "CREATE TABLE IF NOT EXISTS b (id int);\nALTER TABLE public.b ADD FOREIGN KEY (a_id) REFERENCES public.a;",
    ],
)
def test_a_key_is_found_wherever_a_script_adds_it(tmp_path, script):
    source = read(tmp_path, PARENT + script)
    assert (links(source), source.skipped) == ([("b", "a_id", "a")], ())


@pytest.mark.parametrize("dialect", [None, "tsql", "MSSQL"])
def test_a_table_after_go_is_kept(dialect):
    source = read_source(str(INPUTS / "go.sql"), dialect)
    assert [table.name for table in source.tables] == ["Depot", "Van"]
    assert (links(source), source.skipped) == ([("Van", "Home", "Depot")], ())


def test_a_script_from_sql_server_gives_its_types_defaults_and_rules(tmp_path):
    source = read(tmp_path, STUDIO, "utf-16")
    (van,) = source.tables
    assert [(c.name, c.type, c.nullable, c.default) for c in van.columns] == [
        ("Id", "integer", False, None),
        ("Note", "text", True, "one\nGO\ntwo"),
        ("Doors", "integer", False, None),
        ("Seats", "integer", False, None),
        ("Sold", "boolean", False, 0),
        ("State", "text", True, None),
        ("At", "datetime", True, None),
        ("Tows", "integer", True, None),
        ("Plate", "text", True, None),
    ]
    assert van.column("Id").autoincrement and van.column("At").default_now
    assert (van.column("Doors").declared, van.column("State").values) == ("tinyint unsigned", ("a", "b", "c"))
    assert (van.primary_key, van.unique, van.checks) == (("Id",), (("Plate",),), ("Doors >= 0",))
    assert van.foreign_keys == (SourceForeignKey(("Tows",), "Van", ("Id",), "set_null"),)
    assert van.inserted == ({"Doors": 4, "Note": "é"}, {"Doors": 2})
    assert [line[:18] for line in source.skipped] == [
        "line 25: check on ",
        "line 27: the file'",
        "line 29: procedure",
    ]


def test_an_array_default_is_one_value():
    (hooks,) = read_source(str(INPUTS / "array-default.sql")).tables
    assert [column.name for column in hooks.columns] == ["id", "events", "name"]
    assert hooks.column("events").default == '["created", "closed", "reopened"]'


@pytest.mark.parametrize(
    ("written", "default"),
    [
        ("int[][] DEFAULT ARRAY[[1, 2], [3, 4]]", "[[1, 2], [3, 4]]"),
        ("text[] DEFAULT ARRAY[]::text[]", "[]"),
        ("varchar(3)[] DEFAULT ARRAY['a'::character varying, 'b'::character varying]", '["a", "b"]'),
        ("jsonb DEFAULT '[1, 2]'::jsonb", "[1, 2]"),
        ("text DEFAULT E'a\\'b, c' COLLATE \"C\"", "a'b, c"),
        ("text DEFAULT $$a, b$$", "a, b"),
        ("geometry(Point, 4326)", None),
        ("interval day to second UNIQUE", None),
    ],
)
def test_commas_in_a_type_or_default_make_no_column(tmp_path, written, default):
    source = read(tmp_path, f"CREATE TABLE t (a {written} NOT NULL, z int);")
    assert [(c.name, c.default, c.nullable) for c in source.tables[0].columns] == [
        ("a", default, False),
        ("z", None, True),
    ]
    assert not source.skipped


@pytest.mark.parametrize("dialect", ["postgres", "mysql", "sqlite", "tsql"])
@pytest.mark.parametrize("word", ["key", "end", "values", "date", "index", "left", "user", "comment", "set"])
def test_a_keyword_can_name_a_table_and_its_key(tmp_path, dialect, word):
    (file := tmp_path / "schema.sql").write_text(
        f"""CREATE TABLE {word}s ({word} int, n int, PRIMARY KEY ({word}), UNIQUE (n, {word}),
        FOREIGN KEY (n) REFERENCES {word}s ({word}))"""
    )
    (table,) = read_source(str(file), dialect).tables
    assert (table.primary_key, table.unique) == ((word,), (("n", word),))
    assert table.foreign_keys == (SourceForeignKey(("n",), f"{word}s", (word,)),)


def test_a_table_of_another_schema_is_not_its_namesake():
    source = read_source(str(INPUTS / "other-schema.sql"))
    assert ([table.name for table in source.tables], links(source)) == (["users", "wallets"], [])
    assert source.skipped == (
        "line 2: foreign key users.id -> auth.users: there is no such table",
        "line 3: foreign key wallets.id -> auth.users: there is no such table",
    )


@pytest.mark.parametrize(
    ("script", "reported"),
    [
        (f"DO $$ BEGIN\nEXECUTE '{LINK}'; END $$;", "line 4: a statement that could not be read: EXECUTE"),
        (f"GO\nEXEC('{LINK}')", "line 4: a statement that could not be read: EXEC"),
        ("SELECT * INTO c FROM a;", "line 3: a statement that could not be read: SELECT"),
        ("SELECT AddGeometryColumn('a', 'at', 4326, 'POINT', 2);", "line 3: a statement"),
        ("CRATE TABLE c (id int);", "line 3: a statement that could not be read: CRATE"),
        ("CREATE TABEL c (id int);", "line 3: a statement that could not be read: CREATE TABEL"),
        ("RENAME TABLE a TO c;", "line 3: a statement that could not be read: RENAME"),
        ("\n\\i more.sql\n", "line 4: another file, which is not read: \\i more.sql"),
        ("CREATE TABLE c AS SELECT 1;", "line 3: table c: it is"),
        ("CREATE TABLE c (x int, LIKE d);", "line 3: the columns that c takes from d"),
        ("CREATE TABLE c (\n/* a\nb */ x int NOT NULL y int);", "line 5: part of column c.x: y int"),
        ("CREATE TABLE c (x int,\nFOREIGN KEY (x) REFERS a);", "line 4: "),
        ("CREATE TABLE c (x int,\nPRIMARY KEY (y));", "line 4: primary key of c"),
        ("CREATE TABLE c (x int,\ny int DEFAULT f(1));", "line 4: default of c.y"),
        ("ALTER TABLE c ADD x int;", "line 3: a change to c, which is no table here"),
        ("ALTER TABLE b OWNER TO ann,\nRENAME a_id TO c;", "line 4: a change to b: RENAME"),
        ("ALTER TABLE b ALTER a_id TYPE text;", "line 3: a change to b: ALTER"),
        ("CREATE UNIQUE INDEX ON c (x);", "line 3: unique index on c"),
        (
            "CREATE TRIGGER t AFTER INSERT ON a BEGIN SELECT 1;\nCREATE TABLE c (x int);",
            "line 3: the rest of",
        ),
    ],
)
def test_what_could_hold_a_table_column_or_key_is_reported_with_its_line(tmp_path, script, reported):
    assert read(tmp_path, PARENT + script).skipped[0].startswith(reported)


def test_a_files_rows_are_given_as_far_as_they_are_literals(tmp_path):
    source = read(
        tmp_path,
        """CREATE TABLE s (id serial, name text, fee numeric(5, 2), open boolean, at timestamp);
INSERT INTO public.s (NAME, fee, at) VALUES ('it''s', -1.5, now()), (NULL, DEFAULT, '2024-01-02T03:04:05')
  ON CONFLICT (id) DO UPDATE SET name = 'x', fee = 1;
INSERT INTO s (name) SELECT 'no';
COPY s (id, name, open) FROM stdin;
7\ta\\tb; \\\\N\tt
8\t\\N\tf
\\.
""",
    )
    assert (source.table("s").column("fee").precision, source.table("s").column("fee").places) == (5, 2)
    assert source.table("s").inserted == (
        {"name": "it's", "fee": -1.5},
        {"name": None, "at": "2024-01-02 03:04:05"},
        {"id": 7, "name": "a\tb; \\N", "open": 1},
        {"id": 8, "name": None, "open": 0},
    )


def test_only_a_tables_first_rows_are_read(tmp_path):
    rows = f"INSERT INTO a VALUES {', '.join(f'({n})' for n in range(SAMPLE_ROWS + 9))};\n"
    source = read(tmp_path, PARENT + rows * 2 + LINK)
    assert [row["id"] for row in source.table("a").inserted] == list(range(SAMPLE_ROWS))
    assert links(source) == [("b", "a_id", "a")]


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ('ActiveRecord::Schema[7.1].define do\n  # it\'s\n  create_table "a" do |t|', "rails db:schema:dump"),
        ("// it's\nmodel User {\n  id Int @id\n}", "prisma migrate diff"),
    ],
)
def test_a_frameworks_schema_gets_the_command_that_makes_sql(tmp_path, text, remedy):
    with pytest.raises(InputError, match=remedy):
        read(tmp_path, text)


def test_init_takes_a_part_and_lists_the_references_that_leave_it(tmp_path):
    file, source = tmp_path / "part.yaml", str(INPUTS / "do-block.sql")
    code, printed = command("init", str(file), "--from", source, "--tables", "Seats, public.clubs")
    assert code == 0, printed
    assert "line 9: foreign key seats.holder -> people: --tables leaves it out" in printed
    domain = read_domain(file)[0]
    assert set(domain.tables) == {"clubs", "seats"} and "holder" in domain.tables["seats"].columns
    assert [link.columns for link in domain.references] == [("home",)]


def test_a_part_of_a_database_keeps_its_rows(tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "all.sqlite")) as database:
        database.executescript(
            "CREATE TABLE a (x REFERENCES c); CREATE TABLE b (n int); INSERT INTO b VALUES (3)"
        )
    source = read_source(str(file), tables=["b"])
    assert (len(source.tables), source.sample("b").rows, source.skipped) == (1, ({"n": 3},), ())
    with pytest.raises(InputError, match="--dialect is for a DDL file"):
        read_source(str(file), "sqlite")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--tables", "Van,Depots"], 'Did you mean "Depot"'),
        (["--tables", ","], "names no table"),
        (["--dialect", "postgress"], 'Did you mean "postgres"'),
    ],
)
def test_a_wrong_table_or_dialect_writes_nothing(tmp_path, flags, cause):
    code, printed = command("init", str(tmp_path / "a.yaml"), "--from", str(INPUTS / "go.sql"), *flags)
    assert code and cause in printed and not list(tmp_path.iterdir())


def test_sqlite_may_put_autoincrement_in_a_key_and_no_comma_between_rules(tmp_path):
    source = read(
        tmp_path,
        """CREATE TABLE t ("id" INTEGER, 2nd int, n int, PRIMARY KEY ("id" AUTOINCREMENT)
        UNIQUE (2nd) CONSTRAINT f FOREIGN KEY (n) REFERENCES t (id))""",
    )
    (table,) = source.tables
    assert (table.primary_key, table.unique, links(source)) == (("id",), (("2nd",),), [("t", "n", "t")])
    assert table.column("id").autoincrement and not source.skipped
