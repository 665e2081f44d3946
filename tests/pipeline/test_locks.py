"""Two builds of one domain at once."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import dagster as dg
import pytest

from ebench.building import schema
from ebench.building.locks import domain_lock, if_free
from ebench.building.specs import spec_of
from ebench.building.stages import PendingBuild
from tests.pipeline.test_sensors import tick


def elsewhere(function):
    """Another thread meets the lock as another process does."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function).result()


def is_free(project):
    def probe():
        with if_free(project.folder, "shop") as free:
            return free

    return elsewhere(probe)


def test_a_run_from_the_ui_keeps_its_domain_from_its_first_step_to_its_last(project, monkeypatch):
    waiting, rival = Event(), []

    def other_flags():
        with domain_lock(project.folder, "shop", lambda _: waiting.set()):
            built = project.folder.current("shop")
            project.register(tasks=3, seed=5)
            PendingBuild.begin(project.folder, "shop")
            return built

    def meanwhile(domain):
        rival.append(pool.submit(other_flags))
        assert waiting.wait(60)
        return []

    monkeypatch.setattr(schema, "unreachable_tables", meanwhile)
    with ThreadPoolExecutor(1) as pool:
        assert project.build().failures == ()
    manifest = rival[0].result().manifest
    assert (manifest.tasks, manifest.seed) == (2, 0)
    assert spec_of(project.folder, "shop").seed == 5


def test_a_run_that_breaks_off_frees_its_domain(project):
    project.register()
    project.instance.add_dynamic_partitions("domain", ["shop"])
    with pytest.raises(dg.Failure, match="schema has not passed") as kept:
        project.materialize_alone("database")
    assert is_free(project), kept  # while the traceback still holds the run's objects


def test_the_sensor_leaves_the_flags_of_a_build_that_is_under_way(project):
    project.register(tasks=3)
    project.config.write_text("domains: [shop.yaml]\ntasks: 7\n")
    with domain_lock(project.folder, "shop"):
        assert not is_free(project)
        elsewhere(lambda: tick(project))
        assert spec_of(project.folder, "shop").tasks == 3
    tick(project)
    assert spec_of(project.folder, "shop").tasks == 7
