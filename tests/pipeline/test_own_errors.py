"""What the UI gets to show of an error of ours."""

import inspect
import sys
from unittest.mock import MagicMock

import dagster as dg
import pytest

from ebench.assets.own_errors import OwnError, own_error, own_errors
from ebench.errors import InputError, Unfinished
from ebench.resources.store import Store
from tests.pipeline.test_sensors import requests_after, tick


def failure_of(result):
    (event,) = result.get_step_failure_events()
    return event


def test_a_mistake_in_the_yaml_is_the_steps_whole_error(project):
    project.register()
    project.edit("references: readers", "references: raeders")
    project.instance.add_dynamic_partitions("domain", ["shop"])
    result = project.definitions.resolve_job_def("regenerate_domain").execute_in_process(
        instance=project.instance, partition_key="shop", raise_on_error=False
    )
    error = failure_of(result).step_failure_data.error
    assert 'Did you mean "readers"' in error.message
    assert (error.stack, error.cause, error.context) == ([], None, None)
    assert not hasattr(sys, "tracebacklimit")


@pytest.mark.parametrize(
    ("error", "read_back"),
    [
        (InputError("a: b\nc"), OwnError("a: b\nc", bad_input=True)),
        (Unfinished("spent"), OwnError("spent", bad_input=False)),
        (KeyError("bug"), None),
    ],
)
def test_our_errors_are_read_back_whole_and_a_bug_keeps_its_trace(error, read_back):
    @dg.asset
    @own_errors()
    def failing():
        raise error

    event = failure_of(dg.materialize([failing], raise_on_error=False))
    assert own_error(event) == read_back
    assert bool(event.step_failure_data.error.cause) == (read_back is None)


def test_no_asset_lets_an_error_of_ours_through(project, monkeypatch):
    def refuse(*_):
        raise InputError("refused")

    monkeypatch.setattr(Store, "folder", property(refuse))
    for asset in project.definitions.assets:
        function = getattr(asset, "observe_fn", None) or asset.op.compute_fn.decorated_fn
        arguments = {name: MagicMock() for name in inspect.signature(function).parameters}
        with pytest.raises(dg.Failure, match="refused"):
            function(**arguments | {"store": Store()})


def test_a_broken_config_fails_a_tick_with_an_error_that_dagster_does_not_wrap(project):
    project.config.write_text("models: [")
    with pytest.raises(dg.DagsterError, match="not valid YAML"):
        tick(project)


def test_a_broken_config_lets_the_sensor_on_builds_move_on(project):
    project.config.write_text("models: [")
    with pytest.raises(dg.Failure, match="not valid YAML") as raised:
        requests_after(project, dg.DagsterRun("benchmark_domain"))
    assert not isinstance(raised.value, dg.DagsterError)
