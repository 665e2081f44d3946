"""What the report says of the benchmark itself."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import median

from ebench.domain.names import quoted
from ebench.report.explorer import outcomes_by_task
from ebench.report.graph import table_graph
from ebench.scoring.records import Score
from ebench.store import Build
from ebench.store.builds import JUDGEMENTS
from ebench.store.series import Record
from ebench.tasks.task import Task, funnel


def build_facts(build: Build) -> Record:
    """What follows from the build alone, and so never changes."""
    domain, tasks = build.domain, build.tasks
    with build.environment.open_file() as database:
        rows = sum(database.execute(f"SELECT count(*) FROM {quoted(t)}").fetchone()[0] for t in domain.tables)
    measures = {
        "Row changes": [len(task.changes) for task in tasks],
        "Calls in the reference": [len(task.reference) for task in tasks],
        "Turns in the reference": [len({call.round for call in task.reference}) for task in tasks],
        "Near misses": [len(task.near_misses) for task in tasks],
        "Words in the instruction": [len(task.instruction.split()) for task in tasks],
    }
    return {
        "sizes": {
            "tasks": len(tasks),
            "task shapes": len({task.shape for task in tasks}),
            "tables": len(domain.tables),
            "rows": rows,
            "tools": len(domain.tools),
        },
        "graph": table_graph(domain),
        "funnel": funnel(build.judgements) if (build.path / JUDGEMENTS).is_file() else [],
        "measures": {name: [min(each), median(each), max(each)] for name, each in measures.items() if each},
        "capabilities": Counter(
            name for task in tasks for name in sorted({*task.capabilities})
        ).most_common(),
        "kinds": sorted(Counter(task.kind for task in tasks).items()),
        "sources": Counter(task.source for task in tasks).most_common(),
        "tasks": task_facts(tasks),
    }


def task_facts(tasks: Sequence[Task]) -> Record:
    return {
        task.id: [
            task.instruction,
            list(task.capabilities),
            task.kind,
            task.level,
            task.pair,
            len(task.products),
        ]
        for task in tasks
    }


def unanimous(scores: Sequence[Score]) -> dict[str, list[Record]] | None:
    """Of one build's clean runs: the tasks that were only `failed`, and only `passed`. None if no model has run."""
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    agents = defaultdict(set)
    for row in scores:
        for task, each in {} if row.baseline or row.perturb else outcomes_by_task(row).items():
            if evaluated := {name: each[name] for name in ("passed", "failed") if each.get(name)}:
                tallies[task].update(evaluated)
                agents[task].add(row.agent)
    if not tallies:
        return None
    return {
        outcome: [
            {"task": task, "agents": len(agents[task]), "trials": tally[outcome]}
            for task, tally in sorted(tallies.items(), key=lambda item: -item[1].total())
            if set(tally) == {outcome}
        ]
        for outcome in ("failed", "passed")
    }
