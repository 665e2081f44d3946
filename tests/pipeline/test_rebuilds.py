import dagster as dg
import pytest

from ebench.errors import InputError
from tests.pipeline.project import STAGES


def remade(run):
    assert run.failures == ()
    return [stage for stage in STAGES if not run.metadata[stage]["reused"]]


def test_an_edit_remakes_only_the_stages_that_it_bears_on(project):
    def current():
        return project.folder.current("shop")

    run = project.build()
    assert remade(run) == STAGES
    first = current()
    assert run.metadata["validated_tasks"]["build"] == first.id

    project.edit("tables:\n", "# A comment.\ntables:\n")
    assert remade(project.build()) == []
    assert current().id == first.id

    project.edit("tables:\n", "derive: all\ntables:\n")
    assert remade(project.build()) == ["schema", "candidate_tasks", "validated_tasks"]
    assert current().id != first.id
    assert current().fingerprint == first.fingerprint

    project.edit("Creates an empty shelf.", "Makes a shelf.")
    assert "database" not in remade(project.build())
    assert current().fingerprint != first.fingerprint
    assert first.intact

    good = current().id
    project.edit("references: readers", "references: raeders")
    with pytest.raises(InputError, match='Did you mean "readers"'):
        project.build()
    with pytest.raises(dg.Failure, match="schema has not passed"):
        project.materialize_alone("database")
    assert current().id == good


def test_more_tasks_extend_a_build_and_keep_its_environment(project):
    project.build()
    small = project.folder.current("shop")
    project.register(tasks=3)
    assert remade(project.build()) == ["candidate_tasks", "validated_tasks"]
    large = project.folder.current("shop")
    assert (large.tasks[:2], len(large.tasks)) == (small.tasks, 3)
    assert large.fingerprint == small.fingerprint

    large.database.write_bytes(b"overwritten")
    with pytest.raises(InputError, match="changed or removed"):
        large.episode(large.tasks[0].id)
    assert remade(project.build()) == []
    assert project.folder.current("shop").intact
