"""The real Dagster daemon, as `ebench ui` starts it."""

import socket
import subprocess
import sys
from contextlib import contextmanager

import dagster as dg
import pytest

import ebench
from ebench.pipelines.instance import dagster_home
from ebench.store.nights import nights
from tests.pipeline.test_dead_runs import run_to_kill
from tests.pipeline.test_ui import wait_for

pytestmark = pytest.mark.slow


@contextmanager
def daemon(folder, log):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "ebench", "ui", "--out", str(folder.root), "--port", str(port)]
    with (
        dg.DagsterInstance.from_config(str(dagster_home(folder))) as instance,
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as ui,
    ):
        try:
            yield instance
        finally:
            ui.terminate()


def test_of_two_models_only_the_one_degraded_before_the_second_tick_trips_the_check(
    folder, build, config, models, server, hook, tmp_path
):
    # By the count of requests, not by the clock: a slow first night may last beyond the second tick.
    answer, first_night = server.respond, len(build.tasks) * 3 * 2

    def respond(request):
        response = answer(request)
        if sum(seen["model"] == "fading" for seen in server.requests) >= first_night:
            models.degraded.add("fading")
        return response

    server.respond = respond
    settings = dagster_home(folder) / "dagster.yaml"
    one_run_for_each_agent = "tag_concurrency_limits: [{key: dagster/partition/agent, limit: 1, value: {applyLimitPerUniqueValue: true}}]"
    settings.write_text(
        settings.read_text().replace(
            "max_concurrent_runs: 2", f"max_concurrent_runs: 2\n    {one_run_for_each_agent}"
        )
    )
    config.write_text(models.config(enabled=True, cron="* * * * *", timezone="Asia/Tokyo", budget=5))
    # Two dead runs fill the queue, so no night runs unless they are cleared.
    with run_to_kill(folder), run_to_kill(folder):
        pass

    with daemon(folder, tmp_path / "ui.log") as instance:
        wait_for(lambda: len(nights(folder)) >= 2)
        config.write_text(models.config(enabled=False, budget=5))
        wait_for(lambda: all(night.report for night in nights(folder)[:2]))
        first, second = nights(folder)[:2]
        checks = {
            (night.label, run.tags["dagster/partition/agent"].split("-")[1]): check
            for night in (first, second)
            for run in instance.get_runs(dg.RunsFilter(tags={"ebench/night": night.label}))
            for entry in instance.all_logs(run.run_id, of_type=dg.DagsterEventType.ASSET_CHECK_EVALUATION)
            if (check := entry.dagster_event.event_specific_data).check_name == "regression"
        }

    assert {key: check.passed for key, check in checks.items()} == {
        (first.label, "steady"): True,
        (first.label, "fading"): True,
        (second.label, "steady"): True,
        (second.label, "fading"): False,
    }
    assert "No drop beyond noise against 1 earlier night" in checks[second.label, "steady"].description
    assert all(task.id in checks[second.label, "fading"].description for task in build.tasks)
    scores = ebench.scores(folder.root).set_index(["label", "model"]).avg
    assert [scores[label, f"openai/{model}"] for label, model in sorted(checks)] == [1, 1, 0, 1]
    assert (hook.posts[0]["label"], hook.posts[0]["troubles"]) == (second.label, ["regressed"])
    log = (tmp_path / "ui.log").read_text()
    assert "DEBUG" not in log
    assert "s3cr3t" not in log
