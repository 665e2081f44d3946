"""What mined workflows save."""

import shutil
from collections.abc import Iterator

from benchmarks.machine import Failed, ebench
from benchmarks.suite import Row, Suite
from ebench.report.figures import side_by_side
from ebench.scoring.modes import beside_tools
from ebench.scoring.scores import all_scores
from ebench.store import Folder


def workflows(suite: Suite) -> Iterator[Row]:
    """The scripted `baseline/reference`, in tools mode and in workflows mode, on each default build's test tasks.

    The workflows are mined from its own trials in tools mode, on the train tasks. The figures are the report's:
    means for each trial, in which a workflow is one call. Tokens are a dry run's guess, without a cache, and count
    the workflows' schemas in every turn.
    """
    out = suite.scratch / "workflows"
    for part in ("builds", "domains"):
        shutil.copytree(suite.folder(suite.default) / part, out / part)
    for name in suite.default.domains:
        build = Folder(out).current(name).id
        run = ("run", "--out", out, "--build", build, "--model", "baseline/reference", "--trials", "1")
        ebench(*run)
        ebench("workflows", "--out", out, "--domain", name)
        ebench(*run, "--mode", "workflows")
        if not (found := beside_tools([each for each in all_scores(Folder(out)) if each.build == build])):
            raise Failed(f"The build of {name} has no test task.")
        passes, turns, calls, tokens = side_by_side(found[0])
        figures = "calls {} ({}), turns {} ({}), tokens {} ({})".format(*calls, *turns, *tokens)
        measure = f"workflows on {found[0].gap.tasks} test tasks of {name}"
        yield Row(measure, "0.5x the calls", f"{figures}, passed {passes[0]}", "1")
