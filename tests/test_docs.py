import re
import shlex
import shutil
from itertools import islice
from pathlib import Path

import pytest
import yaml
from typer.main import get_command

import ebench
from ebench.cli.app import app
from ebench.config import Config
from ebench.domain import Domain
from ebench.models.library import load_litellm
from tests import reference
from tests.cli.test_commands import command
from tests.conftest import DOMAINS

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def text(page):
    return page.read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", text(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text(page), re.S)


@every_page
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r'(?:\]\(|<img src=")(?!https?:)([^)"#]*)#?([^)"]*)', text(page)):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in text(PAGES[0])] == []


def test_the_few_models_that_the_manual_names_are_listed_and_in_service():
    in_service_on = "2027-06-30"  # not today, so that only an upgrade of LiteLLM's table can fail this
    files = [*PAGES, ROOT / "configs" / "benchmark.yaml", *(ROOT / "examples").glob("*.py")]
    names = set(re.findall(r"\b(?:gpt|claude|gemini)-[\w.-]*\w", "".join(map(text, files))))
    table = load_litellm().model_cost
    entries = {name: table.get(f"gemini/{name}") or table.get(name) for name in names}
    assert 0 < len(entries) <= 3
    assert [
        name
        for name, entry in entries.items()
        if not entry or entry.get("deprecation_date", in_service_on) < in_service_on
    ] == []


def test_the_reference_is_current():
    current = text(reference.PAGE) == reference.page()
    assert current, "Run: python -m tests.reference"


def test_every_yaml_key_has_a_docstring_or_is_shown_in_the_manual():
    written = "".join(text(page) for page in PAGES if page != reference.PAGE)
    shown = set(re.findall(r"(?<=[`{ \n])(\w+)[`:]", written))
    assert [
        f"{place}.{key}"
        for root in (Config, Domain)
        for model, place in reference.sections(root).items()
        for key, field in reference.keys(model).items()
        if not field.description and key not in shown
    ] == []


@every_page
def test_every_command_line_names_a_real_command_and_its_flags(page):
    commands = dict(reference.commands(get_command(app)))
    lines = [line for block in examples(page, "sh") for line in re.findall(r"(?m)^ebench (.*)", block)]
    for line in lines + re.findall(r"`ebench ([a-z][^`]*)`", text(page)):
        named = [
            each
            for name, each in commands.items()
            if f"{line} ".startswith(f"{name} ") or name.startswith(f"{line} ")
        ]
        flags = {flag for each in named for parameter in each.params for flag in parameter.opts}
        assert named and set(re.findall(r"--[a-z-]+", line.partition("#")[0])) <= flags, line


def leaves(value, at=()):
    if not isinstance(value, dict):
        return {at: value}
    return {place: leaf for key, each in value.items() for place, leaf in leaves(each, (*at, key)).items()}


def test_the_excerpts_on_writing_kinds_are_the_starters():
    starter = leaves(yaml.safe_load(text(DOMAINS / "starter.yaml")))
    shown = leaves(yaml.safe_load("".join(examples(DOCS / "writing-kinds.md", "yaml"))))
    assert shown and shown == {place: starter.get(place) for place in shown}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["domains.md", "tasks.md"])
def test_the_yaml_examples_make_a_domain_that_builds(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    Path("library").mkdir()
    if name == "tasks.md":
        shutil.copy(DOMAINS / "starter.yaml", "library")
    for number, block in enumerate(examples(DOCS / name, "yaml")):
        if "\ninclude:" in block:
            Path("joined.yaml").write_text(block, encoding="utf-8")
            assert command("check", "joined.yaml")[0] == 0
        elif not block.startswith(" "):  # an indented one is an excerpt from another domain
            Path(f"library/{number}.yaml").write_text(block, encoding="utf-8")
    code, printed = command("build", "--domain", "./library", "--tasks", "5")
    assert code == 0, printed


@pytest.mark.slow
def test_the_python_examples_run_on_the_first_build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code, printed = command(*shlex.split(examples(DOCS / "start.md", "sh")[0])[1:])
    assert code == 0, printed
    names = {
        "policy": lambda *_: {"role": "assistant", "content": "Done."},
        "few": lambda *asked, **named: islice(ebench.stream(*asked, **named), 2),
    }
    for name in ("start.md", "results.md", "training.md"):
        for block in examples(DOCS / name, "python"):
            exec(block.replace("for task in ebench.stream(", "for task in few("), dict(names))
