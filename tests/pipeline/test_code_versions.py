"""What a change of ebench's own code makes again."""

from pathlib import Path

import pytest

from ebench.building import code
from ebench.building.code import code_files, code_version
from ebench.building.specs import spec_of
from ebench.building.stages import PendingBuild
from ebench.pipelines.assembly import assemble
from tests.pipeline.project import STAGES

ROOT = Path(__file__).parents[2]


def test_each_assets_version_is_that_of_its_own_module():
    graph = assemble("unused", None).resolve_asset_graph()
    for name in (*STAGES, "training_traces"):
        (key,) = (key for key in graph.get_all_asset_keys() if key.to_user_string() == name)
        assert graph.get(key).code_version == code_version(f"ebench.assets.{name}")


def test_a_version_covers_what_is_shipped_with_the_code_but_no_domain():
    files = {file.relative_to(ROOT).as_posix() for file in code_files("ebench.assets.validated_tasks")}
    assert {"ebench/sandbox/guest/sandbox.wit", "ebench/authoring/prompts/validator.md"} <= files
    assert not [file for file in files if file.endswith(".yaml")]


@pytest.mark.parametrize(
    ("edited", "first"),
    [
        ("ebench/sandbox/guest/sandbox.wit", "schema"),
        ("assets/expectations.py", "schema"),
        ("assets/database_suites.py", "database"),  # imported inside a function
        ("ebench/building/candidates.py", "candidate_tasks"),
        ("ebench/building/validation.py", "validated_tasks"),
        ("ebench/report/charts.py", None),
    ],
)
def test_an_edit_of_work_or_of_a_check_remakes_its_stage_and_those_after(
    project, starter, monkeypatch, edited, first
):
    def fingerprints():
        return PendingBuild(project.folder, spec_of(project.folder, "shop"), starter.domain).fingerprints

    project.register()
    before, content = fingerprints(), code._content
    monkeypatch.setattr(code, "_content", lambda file: "edited" if file == ROOT / edited else content(file))
    try:
        code_version.cache_clear()
        after = fingerprints()
    finally:
        code_version.cache_clear()
    remade = [stage for stage in STAGES if after[stage] != before[stage]]
    assert remade == (STAGES[STAGES.index(first) :] if first else [])
