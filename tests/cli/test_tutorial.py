import re
import shlex
from pathlib import Path

import pytest

import ebench
from tests.cli.test_commands import command

PAGE = Path(__file__).parents[2] / "docs" / "product.md"


@pytest.mark.slow
def test_the_tutorial_works_as_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tutorial, _ = PAGE.read_text(encoding="utf-8").split("## What can be imported")
    for language, block in re.findall(r"```(\w+)\n(.*?)```", tutorial, re.S):
        if language != "sh":
            with Path(f"shop.{language}").open("a", encoding="utf-8") as file:
                file.write(block)
            continue
        for line in block.splitlines():
            code, printed = command(*shlex.split(line.removeprefix("ebench ")))
            assert code == 0, f"{line}\n{printed}"
            if line.startswith("ebench run"):
                scores = ebench.scores("ebench-out").set_index("model").avg
                assert (scores["baseline/reference"], scores["baseline/idle"]) == (1, 0)
    first, *composed = ebench.load("ebench-out", "shop").tasks
    assert (first.source, first.shape, len(composed)) == ("written", "trim_cart", 19)
    assert " written " in printed
    for words in ("running low", r"cost (less than )?\$|price tag"):
        assert any(re.search(words, task.instruction) for task in composed)
