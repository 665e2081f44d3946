import re
import shlex
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import ebench
from tests.cli.test_commands import command

PAGE = Path(__file__).parents[2] / "docs" / "product.md"


def edit(language, block):
    """A block's first line names its file. The rest is a diff, or is added to the end."""
    heading, *lines = block.splitlines(keepends=True)
    file = Path(heading.split()[-1])
    text = file.read_text(encoding="utf-8") if file.exists() else ""
    if language == "diff":
        old, new = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
        assert text.count(old) == 1
        file.write_text(text.replace(old, new), encoding="utf-8")
    else:
        file.write_text(text + block, encoding="utf-8")


@pytest.mark.slow
def test_the_tutorial_goes_red_and_then_green(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    tutorial, *_ = PAGE.read_text(encoding="utf-8").split("## What can be imported")
    runs, printed = [], ""
    for language, block in re.findall(r"```(\w+)\n(.*?)```", tutorial, re.S):
        if language == "text":
            assert re.search(".*".join(map(re.escape, block.split("..."))), printed), printed
        elif language != "sh":
            edit(language, block)
        for line in block.splitlines() if language == "sh" else ():
            code, printed = command(*shlex.split(line.removeprefix("ebench ")))
            sys.modules.pop("my_agent", None)  # as each command has a process of its own
            if line.startswith("ebench run"):
                failures = ElementTree.parse("junit.xml").iter("failure")
                runs.append((code, [failure.get("message") for failure in failures]))
            else:
                assert code == 0, f"{line}\n{printed}"
    assert runs == [(1, ["It called cancel-order."]), (0, [])]
    sources = [task.source for task in ebench.load("ebench-out", "shop").tasks]
    assert sources == ["written"] * 2 + ["composer"] * 4
