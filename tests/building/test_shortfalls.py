"""What a build says of the tasks that it could not have."""

from pathlib import Path

import pytest

from ebench.building.mix import mix_of
from ebench.domain import read_domain
from tests.cli.test_commands import command
from tests.conftest import DOMAINS

GYM = Path(__file__).parents[1] / "domain" / "gym.yaml"


def test_all_leaves_out_level_1_where_nothing_can_be_searched():
    def first(source, *kinds, **how):
        mix = mix_of(read_domain(source)[0], kinds, [1, 2], 40, **how)
        assert sum(share.count for share in mix.shares) == 40
        return {share.kind for share in mix.shares if share.level == 1} & {"change", "question"}, mix.notes

    kinds, notes = first(GYM, "all")
    assert not kinds
    assert [note.split(", so")[0] for note in notes] == [
        f"gym: {kind} tasks at level 1 need a `search` tool" for kind in ("change", "question")
    ]
    assert first(GYM, "all", "change")[0] == {"change"}
    assert first(GYM, "all", trying=True) == ({"change", "question"}, ())
    assert first(DOMAINS / "starter.yaml", "all") == ({"change", "question"}, ())


@pytest.mark.parametrize(
    ("level", "cause"), [("1", "needs a `search` tool"), ("4", "7 to 12 rows to weigh")], ids=["1", "4"]
)
@pytest.mark.slow
def test_a_level_that_falls_short_says_what_it_takes(tmp_path, level, cause):
    flags = ("--kind", "question", "--level", level, "--tasks", "1", "--out", str(tmp_path))
    code, printed = command("build", "--domain", str(GYM), *flags)
    assert code == 1 and cause in printed and "write tool" not in printed


@pytest.mark.parametrize("code", ["weeks > limit", "weeks >= limit"], ids=["right", "faulty"])
@pytest.mark.slow
def test_a_build_warns_where_a_rules_code_and_sql_disagree(tmp_path, code):
    text = (DOMAINS / "starter.yaml").read_text(encoding="utf-8")
    (file := tmp_path / "shop.yaml").write_text(text.replace("weeks > limit", code), encoding="utf-8")
    flags = ("--kind", "cases", "--level", "2", "--tasks", "8", "--out", str(tmp_path / "out"))
    status, printed = command("build", "--domain", str(file), *flags)
    assert status == 0, printed
    for words in ("The gate solvable rejected", "`ebench check FILE --kind cases`"):
        assert (words in printed) == (">=" in code)
