"""A database that nobody edited yields a whole benchmark."""

import subprocess
import sys
from pathlib import Path

import pytest

import ebench
from tests.importing.drafting.drafts import SCHEMAS

CHINOOK = Path(__file__).parents[4] / "shared" / "data" / "chinook" / "chinook.sqlite"
needs_chinook = pytest.mark.skipif(not CHINOOK.exists(), reason=f"the Chinook sample is not at {CHINOOK}")
pytestmark = pytest.mark.slow


def assert_a_benchmark(environment, tasks):
    assert len(tasks) == 100
    assert len({task.shape for task in tasks}) >= 40
    assert len({capability for task in tasks for capability in task.capabilities}) >= 5
    for task in tasks:
        with task.episode(environment) as idle:
            assert not idle.grade().passed, task.instruction
        with task.episode(environment) as episode:
            for call in task.reference:
                episode.call(call.tool, call.arguments)
            assert episode.grade().passed, task.instruction


@pytest.mark.parametrize(
    ("source", "flags"),
    [
        *(pytest.param(SCHEMAS / f"{style}.sql", [], id=style) for style in ("rails", "django", "dba")),
        pytest.param(CHINOOK, [], id="chinook", marks=needs_chinook),
        pytest.param(CHINOOK, ["--keep-data"], id="chinook-kept", marks=needs_chinook),
    ],
)
def test_two_commands_turn_a_schema_into_a_hundred_varied_tasks(tmp_path, source, flags):
    for arguments in (
        ["init", "shop.yaml", "--from", str(source), *flags],
        ["build", "--domain", "shop.yaml", "--tasks", "100", "--out", "out"],
    ):
        done = subprocess.run(
            [sys.executable, "-m", "ebench", *arguments], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
    benchmark = ebench.load(tmp_path / "out", "shop")
    assert benchmark.real_data == bool(flags)
    assert source == CHINOOK or len(benchmark.domain.tables) >= 15
    assert_a_benchmark(benchmark.environment, benchmark.tasks)
