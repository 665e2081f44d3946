from random import Random

import pytest

from ebench.errors import InputError
from ebench.importing.sources import SourceForeignKey, read_source

MYSQLDUMP = r"""-- MySQL dump 10.13
/*!40101 SET NAMES utf8mb4 */;
DROP TABLE IF EXISTS `order`;
CREATE TABLE `order` (
  `id` int(10) unsigned NOT NULL AUTO_INCREMENT,
  `café id` bigint DEFAULT NULL COMMENT 'it\'s; NOT NULL',
  `key` varchar(20) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL DEFAULT 'a;b',
  `state` enum('new','it''s paid') NOT NULL DEFAULT 'new',
  `gift` tinyint(1) NOT NULL DEFAULT '0',
  `total` decimal(8,2) DEFAULT '1.50',
  `kind` char(1),
  `at` timestamp NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
  PRIMARY KEY (`id`),
  UNIQUE KEY `u` (`key`(10),`state`) USING BTREE,
  KEY `k` (`café id`) COMMENT 'x',
  FULLTEXT KEY `f` (`key`),
  CONSTRAINT `fk` FOREIGN KEY (`café id`) REFERENCES `café` (`id`) ON DELETE SET NULL ON UPDATE CASCADE,
  CONSTRAINT `c` CHECK ((`total` > 0)),
  CONSTRAINT `d` CHECK ((`kind` in (_utf8mb4'a',_utf8mb4'b')))
) ENGINE=InnoDB AUTO_INCREMENT=7 DEFAULT CHARSET=utf8mb4 /*!50100 PARTITION BY HASH (id) */;
INSERT INTO `order` VALUES (1,NULL,'x\'); CREATE TABLE no (a int);');
CREATE TABLE `café` (`id` bigint NOT NULL);
ALTER TABLE `café` ADD PRIMARY KEY (`id`), MODIFY `id` bigint NOT NULL AUTO_INCREMENT, AUTO_INCREMENT=3;
DELIMITER ;;
/*!50003 CREATE*/ /*!50017 DEFINER=`root`@`localhost`*/ /*!50003 TRIGGER `t` BEFORE INSERT ON `order`
FOR EACH ROW BEGIN SET NEW.gift = 1; END */;;
CREATE DEFINER=`root`@`localhost` PROCEDURE `p`() BEGIN SELECT 1; CREATE TABLE scratch (a int); END ;;
DELIMITER ;
/*!50001 CREATE ALGORITHM=UNDEFINED */ /*!50001 VIEW `v` AS select 1 */;
"""


def read(tmp_path, text, encoding="utf-8"):
    (file := tmp_path / "schema.sql").write_bytes(text.encode(encoding))
    return read_source(str(file))


def test_a_mysql_dump_gives_its_tables_and_lists_the_rest(tmp_path):
    source = read(tmp_path, MYSQLDUMP)
    order, cafe = source.tables
    assert [(c.name, c.type, c.nullable, c.default) for c in order.columns] == [
        ("id", "integer", False, None),
        ("café id", "integer", True, None),
        ("key", "text", False, "a;b"),
        ("state", "text", False, "new"),
        ("gift", "boolean", False, 0),
        ("total", "decimal", True, 1.5),
        ("kind", "text", True, None),
        ("at", "datetime", True, None),
    ]
    assert (order.column("state").values, order.column("kind").values) == (("new", "it's paid"), ("a", "b"))
    assert (order.column("total").places, order.column("key").max_length) == (2, 20)
    assert order.column("at").default_now and cafe.column("id").autoincrement
    assert (order.primary_key, order.unique, order.checks) == (("id",), (("key", "state"),), ("total > 0",))
    assert order.foreign_keys == (SourceForeignKey(("café id",), "café", ("id",), "set_null"),)
    assert source.skipped[1:] == ("line 25: trigger t", "line 27: procedure p", "line 29: view v")
    assert source.sample is None


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_encoding_and_line_ending_change_nothing(tmp_path, encoding, ending):
    text = MYSQLDUMP.replace("SET NAMES utf8mb4", "")
    assert read(tmp_path, text.replace("\n", ending), encoding) == read(tmp_path, text)


@pytest.mark.parametrize(
    ("head", "encoding", "word", "read_as"),
    [
        ("", "cp1252", "São João", "cp1252"),
        ("", "cp1252", "€5", "cp1252"),
        ("", "utf-8", "→", None),
        ("SET client_encoding = 'SQL_ASCII';", "cp1252", "é", "cp1252"),
        ("SET client_encoding = 'WIN1251';", "cp1251", "да", "cp1251"),
        ("SET client_encoding = 'KOI8R';", "koi8-r", "да", "koi8-r"),
        ("SET client_encoding = 'LATIN1';", "utf-8", "€5", None),
        ("/*!40101 SET NAMES sjis */;", "sjis", "注文", "shift_jis"),
    ],
)
def test_a_dump_is_read_as_unicode_or_as_it_declares(tmp_path, head, encoding, word, read_as):
    source = read(tmp_path, f"{head}\nCREATE TABLE t (a text DEFAULT '{word}');", encoding)
    assert (source.table("t").column("a").default, source.read_as) == (word, read_as)


@pytest.mark.parametrize("name", ["utf8mb3", "utf8mb4"])
def test_raw_bytes_in_a_dumps_rows_leave_its_schema_whole(tmp_path, name):
    schema = f"/*!40101 SET NAMES {name} */;\nCREATE TABLE café (photo blob);\n".encode()
    (file := tmp_path / "dump.sql").write_bytes(schema + b"INSERT INTO t VALUES (_binary '\xff\xd8\x81');")
    assert [table.name for table in read_source(str(file)).tables] == ["café"]


def test_sqlite_ddl_may_use_any_quotes_types_and_letter_case(tmp_path):
    source = read(
        tmp_path,
        """CREATE TABLE [Line Item] (id INTEGER PRIMARY KEY ON CONFLICT ABORT AUTOINCREMENT, key varchar(5),
          untyped, "group" UNSIGNED BIG INT CHECK ("group" < 9) REFERENCES [line item], s DEFAULT "x",
          gone REFERENCES nowhere, CHECK (s REGEXP 'a'));
        CREATE UNIQUE INDEX a ON "Line Item" (KEY COLLATE NOCASE, s DESC);
        CREATE UNIQUE INDEX b ON "Line Item" (lower(s));
        CREATE UNIQUE INDEX c ON "Line Item" (s) WHERE id > 3;
        CREATE TRIGGER t AFTER INSERT ON "Line Item" BEGIN SELECT CASE WHEN 1 THEN 2 END; INSERT INTO x VALUES (1); END""",
    )
    (table,) = source.tables
    assert [column.name for column in table.columns] == ["id", "key", "untyped", "group", "s", "gone"]
    assert table.foreign_keys == (SourceForeignKey(("group",), "Line Item", ("id",)),)
    assert (table.checks, table.unique, table.column("s").default) == (('"group" < 9',), (("key", "s"),), "x")
    assert [" ".join(line.split()[:3]) for line in source.skipped] == [
        "line 3: check",
        "line 3: foreign",
        "line 5: unique",
        "line 6: partial",
        "line 7: trigger",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no table"),
        ("CREATE TABLE a (x int);\nCREATE TABLE b (x int", "schema.sql:2: .* do not match"),
        ("PGDMP\0", "pg_restore"),
        ("SQLite format 3\0" + "x" * 200, "cannot be read"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)


@pytest.mark.parametrize(
    "spec",
    [
        "postgresql://ann:hunter2@127.0.0.1:port/shop",
        "postgresql://ann:x@hunter2@127.0.0.1/shop",
        "postgresql:/ann:hunter2@127.0.0.1/shop",
        "postgresql+nodriver://ann:hunter2@127.0.0.1/shop",
        "oracle://ann:hunter2@127.0.0.1/shop",
    ],
)
def test_a_url_that_cannot_be_used_keeps_its_password(spec):
    with pytest.raises(InputError) as raised:
        read_source(spec)
    assert "hunter2" not in str(raised.value)


def test_a_parent_named_like_a_keyword_is_only_a_name(tmp_path):
    source = read(tmp_path, "CREATE TABLE identity (id int PRIMARY KEY, boss int REFERENCES identity (id))")
    assert not source.tables[0].column("boss").autoincrement
    assert source.tables[0].foreign_keys == (SourceForeignKey(("boss",), "identity", ("id",)),)


def test_damaged_ddl_gives_a_consistent_source_or_a_message(tmp_path):
    random, words, understood = Random(0), MYSQLDUMP.split(" "), 0
    for _ in range(150):
        try:
            source = read(tmp_path, " ".join(word for word in words if random.random() > 0.03))
        except InputError:
            continue
        understood += 1
        for table in source.tables:
            assert set(table.primary_key) <= {column.name for column in table.columns}
            assert all(source.table(link.parent).column(link.to[0]) for link in table.foreign_keys)
    assert understood > 10
