"""Each kind of file in an output folder, cut short, emptied and garbled in turn."""

import json
import resource
import shutil
import subprocess
import sys
from contextlib import chdir
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from random import Random

import pytest

import ebench
from ebench.errors import InputError
from ebench.store import Folder
from ebench.store.ledger import Ledger
from ebench.store.nights import Night, save_night
from ebench.store.replies import Replies
from ebench.store.series import Series
from tests.cli.test_commands import command

pytestmark = pytest.mark.slow

OUT = "a?b%20c#d [e]*"
"""No tool may take this name for a URL or a pattern."""
BUILD = ("build", "--domain", "starter", "--tasks", "2", "--scale", "0.3")
RUN = ("run", *BUILD[1:], "--trials", "1", "--model", "baseline/reference")
REPORT = ("report",)


def garbled(content):
    noise = b"\xff" + Random(0).randbytes(len(content) // 2)
    return content[:8] + noise + content[8 + len(noise) :]


DAMAGE = {
    "cut short": lambda content: content[: len(content) // 2],
    "emptied": lambda _: b"",
    "garbled": garbled,
}


def run(*arguments):
    return command(*arguments, "--out", OUT)


def play():
    task = Folder(OUT).current("starter").task_ids[0]
    episode = json.loads(run("play", "start", "--domain", "starter", "--task", task)[1])["episode"]
    assert run("play", "finish", episode)[0] == 0


def attempts():
    return {row["attempt"] for series in Series.stored(Folder(OUT)) for row in series.attempts([])}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    root = tmp_path_factory.mktemp("whole")
    with chdir(root):
        code, printed = run(*RUN)
        assert code == 0, printed
        folder = Folder(OUT)
        play()
        run("builds", "--name", "v1")
        run("export", "build", "--to", f"{OUT}/v1.zip")
        save_night(folder, Night(label="monday", started=datetime(2025, 1, 6, tzinfo=UTC), scheduled=False))
        run(*REPORT)
    return root


@pytest.fixture
def out(whole, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(whole / OUT, tmp_path / OUT)


def test_a_folder_whose_name_is_no_url_holds_all_of_a_run(whole):
    assert [path.name for path in whole.iterdir()] == [OUT]
    assert not list(whole.parent.glob("a")) and (whole / OUT / "dagster/history/runs.db").is_file()
    assert ebench.scores(whole / OUT).set_index("model").avg["baseline/reference"] == 1


@dataclass(frozen=True)
class Kind:
    pattern: str
    reader: tuple[str, ...]
    advice: str | None = None
    """What the reader says. None if it has nothing to complain of."""
    remedy: tuple[str, ...] | None = None
    """The command that writes the file again. None if the advice is to remove it."""
    lost: int = 0
    """Trials."""
    starts_dagster: bool = False


ARCHIVE = ("tasks", "--build", f"{OUT}/v1.zip")
EXPORT = ("export", "tasks", "--to", "tasks.jsonl")
MORE = (*RUN, "--label", "more")
KINDS = [
    Kind("ebench.json", REPORT, remedy=RUN),
    Kind("domains/*/current.json", REPORT, "Run `ebench build`", BUILD, starts_dagster=True),
    Kind("domains/*/recipe.json", REPORT, remedy=RUN),
    Kind("builds/*/manifest.json", REPORT, "make the build again", BUILD, starts_dagster=True),
    Kind("builds/*/database.sqlite", EXPORT, "from its archive", ARCHIVE),
    Kind("builds/*/domain.json", EXPORT, "from its archive", ARCHIVE),
    Kind("builds/*/interface.json", EXPORT, "from its archive", ARCHIVE),
    Kind("builds/*/tasks.parquet", EXPORT, "from its archive", ARCHIVE),
    Kind("builds/*/judgements.parquet", ("tasks", "--rejected"), "from its archive", ARCHIVE),
    Kind("pins/*", ("builds",), "The builds stay"),
    Kind("agents/*", REPORT, remedy=RUN),
    Kind("trials/{run}/series.json", ("trial",), remedy=RUN, starts_dagster=True),
    Kind("trials/{run}/plans/*", ("trial",), remedy=RUN, starts_dagster=True),
    Kind("trials/{run}/part-*", ("trial",), "only the trials that it held", lost=2),
    Kind("trials/*/new/*", ("trial",), "that one trial", lost=1),
    Kind("scores/*/{run}/score.parquet", REPORT, remedy=RUN, starts_dagster=True),
    Kind("scores/*/{run}/verdicts.parquet", ("trial",), remedy=("regrade",)),
    Kind("nights/*", REPORT, "trials and scores stay"),
    Kind("report.html", REPORT, remedy=REPORT),
    Kind("report-files/*.js", REPORT, remedy=REPORT),
    Kind("dagster/history/runs.db", MORE, "no build, trial or score", starts_dagster=True),
    Kind("dagster/history/runs/index.db", MORE, "no build, trial or score", starts_dagster=True),
    Kind("dagster/schedules/schedules.db", MORE, "no build, trial or score", starts_dagster=True),
]


def spoil(out, pattern, damage):
    [series] = [each for each in Series.stored(Folder(out)) if each.subject.baseline]
    file = min(out.glob(pattern.format(run=series.key)))
    file.write_bytes(spoilt := DAMAGE[damage](file.read_bytes()))
    return file, spoilt


@pytest.mark.parametrize(
    "damage", [pytest.param(each, marks=[pytest.mark.slow] * (each != "garbled")) for each in DAMAGE]
)
@pytest.mark.parametrize(
    "kind",
    [pytest.param(k, id=k.pattern, marks=[pytest.mark.slow] * k.starts_dagster) for k in KINDS],
)
def test_a_damaged_file_costs_no_more_than_it_held(out, kind, damage, caplog):
    before = attempts()
    file, spoilt = spoil(out, kind.pattern, damage)
    code, printed = run(*kind.reader)
    if kind.advice:
        assert code == 2 and f"{file} cannot be read" in printed and kind.advice in printed, printed
    else:
        assert code == 0 and "cannot be read" not in printed, printed
    if not kind.remedy:
        file.unlink()
    code, printed = run(*kind.remedy or kind.reader)
    assert code == 0, printed
    if kind.remedy:
        assert file.read_bytes() != spoilt and attempts() == before
    assert len(before - attempts()) == kind.lost
    assert sum(record.name == "ebench" for record in caplog.records) <= 1
    assert run("trial")[0] == 0


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_stages_are_made_again_into_the_same_build(out, damage):
    before, build = attempts(), Folder(out).current("starter")
    for file in [*out.glob("stages/*/*"), *out.glob("domains/*/draft.json"), build.database]:
        file.write_bytes(DAMAGE[damage](file.read_bytes()))
    code, printed = run(*RUN)
    assert code == 0 and build.id in printed and build.intact and attempts() == before, printed


@pytest.mark.parametrize("damage", DAMAGE)
def test_an_outside_agent_goes_on_past_a_damaged_index_episode_or_trial(out, damage):
    episode, _ = spoil(out, "plays/*.json", damage)
    code, printed = run("play", "finish", episode.stem)
    assert code == 2 and f"{episode} cannot be read" in printed and "no recorded trial" in printed
    spoil(out, "trials/*/numbers/*.json", damage)
    [first] = out.glob("trials/*/new/*.json")
    play()
    first.unlink()
    play()
    assert ebench.trials(out).query("model == 'play'").trial.tolist() == [1, 2]


@pytest.mark.parametrize("damage", DAMAGE)
def test_what_was_paid_for_is_not_forgotten_unasked(out, damage):
    ledger = Ledger(Folder(out), "night", 1)
    ledger.charge(0.5)
    file, spoilt = spoil(out, "budgets/*.json", damage)
    with pytest.raises(InputError, match="counts from zero"):
        ledger.left()
    (out / "replies").mkdir()
    file.rename(out / "replies/key.json").write_bytes(spoilt)
    assert ledger.left() == 1
    with pytest.raises(InputError, match="that one reply"):
        Replies(Folder(out)).get("key")


@pytest.mark.parametrize("settings", [b"telemetry:\n  enab", b"nux: {", b"\xff\x00", b"tele"])
def test_settings_that_dagster_refuses_are_named(out, settings):
    (file := out / "dagster/dagster.yaml").write_bytes(settings)
    code, printed = run(*MORE)
    assert code == 2 and f"{file} cannot be read" in printed and "default settings" in printed


def test_scores_survive_a_renderer_that_cannot_reserve_its_memory(out):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (8 * 2**30,) * 2)

    for name in ("scores.csv", "report.html"):
        (out / name).unlink()
    arguments = [sys.executable, "-m", "ebench", *RUN, "--out", OUT]
    ended = subprocess.run(arguments, preexec_fn=limit, capture_output=True, text=True)
    assert ended.returncode == 1 and "100" in ended.stdout, ended.stderr
    assert "out of memory" in ended.stderr and "ulimit -v" in ended.stderr and "stack" not in ended.stderr
    assert "baseline/reference" in (out / "scores.csv").read_text()
    assert "could not be drawn" in (page := Path(OUT, "report.html")).read_text(encoding="utf-8")
    assert run(*REPORT)[0] == 0 and "could not be drawn" not in page.read_text(encoding="utf-8")
