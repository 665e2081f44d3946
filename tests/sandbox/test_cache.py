"""The component's cache, with a few bytes in place of the component."""

import multiprocessing
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest
from wasmtime.component import Component

from ebench.errors import Unfinished
from ebench.sandbox import compiling, component
from ebench.sandbox.cache import cached

CONTENT = b"machine code"


def fetch(root, folder="cache"):
    def make(file):
        with (root / "builds").open("a") as builds:
            builds.write("x")
        time.sleep(0.1)
        file.write_bytes(CONTENT)

    return cached(root / folder, make, Path.read_bytes)


def builds(root):
    return len((root / "builds").read_text())


def test_processes_that_start_at_once_build_once(tmp_path):
    with ProcessPoolExecutor(3, multiprocessing.get_context("spawn")) as pool:
        assert list(pool.map(fetch, [tmp_path] * 6)) == [CONTENT] * 6
    assert builds(tmp_path) == 1


@pytest.mark.parametrize("damaged", [b"", b"machine", b"machine cods"])
def test_a_damaged_file_is_built_again_and_never_loaded(tmp_path, damaged):
    fetch(tmp_path)
    [file] = tmp_path.glob("cache/*.bin")
    file.write_bytes(damaged)
    assert fetch(tmp_path) == fetch(tmp_path) == CONTENT
    assert builds(tmp_path) == 2


@pytest.mark.parametrize("blocked", ["file", "cache/unfinished/file"])
def test_a_cache_that_cannot_be_written_costs_one_build_and_says_so(tmp_path, capsys, blocked):
    (tmp_path / blocked).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / blocked).touch()
    assert fetch(tmp_path, "file/cache" if blocked == "file" else "cache") == CONTENT
    assert builds(tmp_path) == 1 and "XDG_CACHE_HOME" in capsys.readouterr().err


@pytest.fixture
def builder(tmp_path, monkeypatch):
    """A script that stands in for the one that compiles the guest."""
    monkeypatch.setattr(component, "user_cache_path", lambda name: tmp_path / name)
    monkeypatch.setattr(compiling, "__file__", str(tmp_path / "builder.py"))
    return tmp_path / "builder.py"


def test_the_first_use_builds_with_a_progress_line_and_so_does_a_change_of_source(builder, tmp_path, capsys):
    engine = compiling.new_engine()
    (empty := tmp_path / "empty").write_bytes(Component(engine, "(component)").serialize())
    lines = []
    for edit in ("", "", "# edited"):
        builder.write_text(f"import shutil, sys\nshutil.copy({str(empty)!r}, sys.argv[1])\n{edit}")
        component.load_component(engine)
        lines.append(capsys.readouterr().err.count("Building the Python sandbox"))
    assert lines == [1, 0, 1]


def test_a_build_that_fails_gives_its_cause(builder):
    builder.write_text("raise SystemExit('No space left on device')")
    with pytest.raises(Unfinished, match="could not be built: No space left on device"):
        component.load_component(compiling.new_engine())


def test_tools_mode_and_plain_programs_never_load_webassembly():
    script = (
        "import sys, ebench.environment, ebench.sandbox as s\n"
        "print(s.run_program('any(n for n in [1])', inputs={}, functions={}, now=''), 'wasmtime' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True False\n"
