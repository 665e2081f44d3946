import csv
import io

import pytest
from markdown_it import MarkdownIt

import ebench
from ebench.report.exports import scores_csv, scores_markdown
from ebench.scoring.scores import all_scores
from tests.agents.builds import build, folder
from tests.report.scored import scored
from tests.store.outcomes import store

__all__ = ["build", "folder"]


def read(rows):
    return list(csv.DictReader(io.StringIO(scores_csv(rows), newline="")))


def test_the_csv_has_the_columns_and_values_of_the_public_scores(folder, build):
    store(folder, build, ["PP", "PF"])
    (row,) = read(all_scores(folder))
    assert list(row) == list(ebench.scores(folder.root).columns)
    assert (row["model"], row["avg"], row["tasks"], row["complete"]) == ("acme/big", "0.75", "2", "True")
    assert scores_csv([]).strip().split(",") == list(row)


def test_what_is_unknown_stays_empty_in_the_csv():
    (row,) = read([scored("a", ["PN"], cost=None)])
    assert (row["avg"], row["cost"], row["cost_per_task"], row["avg_low"]) == ("", "", "", "0.5")


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        *((text, f"'{text}") for text in ("=1+1", "+1", "-1", "@SUM(A1)", " =1")),
        ("\t=1", "'\t'=1"),
        ("a;=1", "a;'=1"),
        ('gpt-5, "é"\nb', 'gpt-5, "é"\nb'),
    ],
)
def test_text_is_never_a_formula(text, cell):
    assert read([scored(text, ["P"])])[0]["model"] == cell


@pytest.mark.parametrize("name", ["a|b\\|c", "<b>x</b> &amp;", "![a](http://b) *c* _d_ `e` ~~f~~", "a\n# b"])
def test_text_stays_text_in_markdown(name):
    text = scores_markdown([scored(name, ["P"], domain=name, label=name)])
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(text)
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text"}
    assert [child.content for child in inline].count(name.replace("\n", " ")) == 2


def test_markdown_sets_builds_and_baselines_apart_and_marks_what_is_incomplete_or_real():
    rows = [
        scored("gone", ["PP"], build="old", current=False, real_data=True),
        scored("oracle", ["PP"], baseline=True, cost=0),
        scored("broken", ["PN"], cost=None),
        scored("weak", ["FF"], cost=0.00002),
        scored("strong", ["PF"]),
    ]
    current, earlier = scores_markdown(rows).split("\n## ")
    models, baselines = current.split("Scripted baselines")
    lines = [line for line in models.splitlines() if line.startswith("|")][2:]
    assert [line.split()[1] for line in lines] == ["strong", "weak", "broken"]
    assert "$0.000020" in lines[1]
    assert "50.0% to 100.0% (incomplete)" in lines[2] and "unknown" in lines[2]
    assert "oracle" in baselines
    assert "earlier build old" in earlier and "Real data" in earlier and "Real data" not in current
    assert scores_markdown([]) == "No scores yet.\n"
