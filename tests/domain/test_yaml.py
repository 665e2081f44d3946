"""YAML as people write and save it."""

import codecs
import sqlite3
from contextlib import closing

import pytest

from ebench.checking import checked_domain
from ebench.config import load_config
from ebench.errors import InputError
from ebench.fill import fill
from tests.conftest import DOMAINS

STARTER = (DOMAINS / "starter.yaml").read_text(encoding="utf-8")


@pytest.fixture
def read(tmp_path):
    def read(content, reader=checked_domain):
        file = tmp_path / "starter.yaml"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return reader(file)

    return read


SAVED = {
    "BOM": codecs.BOM_UTF8 + STARTER.encode(),
    "CRLF": STARTER.replace("\n", "\r\n"),
    "CR": STARTER.replace("\n", "\r"),
    "UTF-16": STARTER.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a mark": STARTER.encode("utf-16-be"),
    "UTF-32": STARTER.encode("utf-32"),
    "True": STARTER.replace("unique: true", "unique: True").replace("generated: true", "generated: yes"),
    "T in a time": STARTER.replace("15 12:00:00", "15T12:00:00Z"),
    "underscores": STARTER.replace("rows: 240", "rows: 2_40"),
    "empty optional values": STARTER.replace("    label: title\n", "    label: title\n    checks:\n")
    + "tasks:\nname:\n",
    "merge": STARTER.replace(
        "id: {generated: true, prefix: rd_}", "id: &key {generated: true, prefix: rd_}"
    ).replace("{generated: true, prefix: bk_}", "{<<: *key, prefix: bk_}"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_saved_another_way_is_the_same_domain(read, starter, form):
    assert read(SAVED[form]).model_dump() == starter.domain.model_dump()


@pytest.mark.parametrize(
    ("kind", "written", "value"),
    [
        *(
            ("text", text, text)
            for text in ("no", "on", "010", "1_000", "True", "1.10", "1e3", "12:30", "2025-01-31")
        ),
        ("integer", "010", 10),
        ("integer", "1_000", 1000),
        ("decimal", "1.10", 1.1),
        ("decimal", "1_000.50", 1000.5),
        ("boolean", "no", 0),
        ("boolean", "True", 1),
        ("date", "2025-01-31", "2025-01-31"),
        ("datetime", "2025-01-31T09:30:00", "2025-01-31 09:30:00"),
        ("time", "9:30:00", "09:30:00"),
    ],
)
def test_the_columns_type_decides_what_an_unquoted_value_means(read, tmp_path, kind, written, value):
    columns = ["values: [V]", "fill: {choice: [V]}", "fill: {choice: {V : 1}}", "default: V, values: [V]"]
    columns += ["fill: {range: [V, V]}", "min: V, max: V"] * (kind not in ("text", "boolean"))
    lines = "".join(f"      c{n}: {{type: {kind}, {spec}}}\n" for n, spec in enumerate(columns))
    text = f"now: 2025-06-15\ntables:\n  t:\n    rows: [{{given: V}}]\n    columns:\n      given: {{type: {kind}}}\n{lines}"
    fill(read(text.replace("V", written)), tmp_path / "t.sqlite", seed=0)
    with closing(sqlite3.connect(tmp_path / "t.sqlite")) as connection:
        assert connection.execute("SELECT * FROM t").fetchall() == [(value,) * (len(columns) + 1)]


def test_stated_values_are_typed_or_refused_as_ambiguous(read):
    domain = read(STARTER.replace("[2, 3, 4, 5]", "[no, 010, 1_000, True, '1.10', 2025-01-31]"))
    assert (
        repr(domain.parts["rate_book"].states["rating"]) == "('no', '010', 1000, True, '1.10', '2025-01-31')"
    )
    with pytest.raises(InputError, match=r'could be the number 1\.1 or the text "1\.10"'):
        read(STARTER.replace("[2, 3, 4, 5]", "[1.10]"))


def test_a_config_keeps_text_and_sends_numbers_and_truths_as_such(read):
    parameters = "{think: False, max_tokens: 1_000, x: [1e-3, 0.10], stop: [no, 010, 'True']}"
    config = read(
        f"tasks: 1_000\nprobe: off\nbuild: 1.10\nnightly:\n  timezone:\n  against: 2025-01-31\n"
        f"models:\n- {{model: a/b, revision: 010, parameters: {parameters}}}\n",
        load_config,
    )
    assert (config.tasks, config.probe, config.build, config.models[0].revision) == (
        1000,
        False,
        "1.10",
        "010",
    )
    assert (config.nightly.timezone, config.nightly.against) == ("UTC", "2025-01-31")
    sent = {"think": False, "max_tokens": 1000, "x": [0.001, 0.1], "stop": ["no", "010", "True"]}
    assert config.models[0].parameters == sent


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("# A small", "```yaml\n# A small", "Markdown code fence"),
        ("actor: readers", "actor:\xa0readers", "no-break"),
        ("actor: readers", "actor: readers\xa0", "no-break"),
        ("    label: title", "\xa0\xa0\xa0\xa0label: title", "no-break"),
        ("prefix: bk_", "prefix:\xa0bk_", "no-break"),
        ("SELECT s.* FROM", "SELECT s.* FROM\xa0x", "no-break"),
        ("label: title", "rows: 1\n    rows: 2", "already set"),
        ("description: Lists your shelves.", "description:", "has no value"),
    ],
)
def test_a_slip_gets_a_message_that_names_it(read, old, new, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read(STARTER.replace(old, new, 1))
    line = STARTER[: STARTER.index(old)].count("\n") + 1
    assert f"starter.yaml:{line}" in str(caught.value)
