"""A score, worked out from what each task adds to it. So any set of tasks can be scored."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ebench.models.usage import total
from ebench.scoring.metrics import METRICS, Tally
from ebench.scoring.records import MEANS, TOTALS, Metric, Score, TaskResult, packed
from ebench.scoring.statistics import interval
from ebench.store.series import Record


def effort_of(attempts: Sequence[Record]) -> dict[str, int]:
    evaluated = [record for record in attempts if record["evaluated"]]
    sums = {name: sum(record[name] for record in evaluated) for name in MEANS}
    return sums | {"code_trials": sum(record["code_calls"] > 0 for record in evaluated)}


def spent_on(attempts: Sequence[Record]) -> dict[str, float | None]:
    # An attempt that got no reply used nothing. An outside agent's may have, without counting turns.
    spending = [
        record
        for record in attempts
        if record["turns"] or record["cost"] or record["stop_reason"] == "finished"
    ]
    return {name: total(record[name] for record in spending) for name in TOTALS} if spending else {}


def summary(results: Sequence[TaskResult], k: int, heading: Record) -> Score:
    """`heading` has the fields that do not follow from the results. At least one task must have trials."""
    tallies = [tally for result in results if (tally := result.tally).trials]
    trials, missing = sum(t.trials for t in tallies), sum(t.not_evaluated for t in tallies)
    effort: Counter[str] = Counter()
    for result in results:
        effort.update(result.effort)
    evaluated = trials - missing
    spent = {name: total(result.spent[name] for result in results if result.spent) for name in TOTALS}
    return Score(
        **heading,
        k=k,
        avg=metric_of("avg", tallies, k),
        pass_at_k=metric_of("pass_at_k", tallies, k),
        pass_hat_k=metric_of("pass_hat_k", tallies, k),
        complete=not missing,
        coverage=1 - missing / trials,
        tasks=len(tallies),
        build_tasks=len(results),
        retired=sum(result.retired for result in results),
        trials=trials,
        not_evaluated=missing,
        turns=_ratio(effort["turns"], evaluated),
        calls=_ratio(effort["calls"], evaluated),
        code_calls=_ratio(effort["code_calls"], evaluated),
        inner_calls=_ratio(effort["inner_calls"], evaluated),
        calls_per_turn=_ratio(effort["calls"], effort["turns"]),
        code_share=_ratio(effort["code_trials"], evaluated),
        fresh_tokens=spent["fresh_tokens"],
        cached_tokens=spent["cached_tokens"],
        output_tokens=spent["output_tokens"],
        cost=spent["cost"],
        cost_per_task=_ratio(spent["cost"], evaluated),
        shares=packed(results),
    )


def metric_of(name: str, tallies: Sequence[Tally], k: int) -> Metric:
    whole, each = METRICS[name](tallies, k), [METRICS[name]([tally], k) for tally in tallies]
    ci_low, ci_high = interval([task.low for task in each])[0], interval([task.high for task in each])[1]
    return Metric(whole.value, whole.low, whole.high, ci_low, ci_high)


def pooled(scores: Sequence[Score], *, by_capability: bool = False) -> list[Score]:
    """A score across domains for each agent and label, or for each of their capabilities.

    Of a domain's builds, the current one counts, else the one that was scored last. Questions are
    pooled apart.
    """
    chosen: defaultdict[tuple[str, str, str], dict[str, Score]] = defaultdict(dict)
    for score in sorted(scores, key=lambda score: (score.current, score.scored_at)):
        chosen[score.kind, score.agent, score.label][score.domain] = score
    pools = []
    for _, domains in sorted(chosen.items()):
        groups: defaultdict[str, defaultdict[str, list[TaskResult]]] = defaultdict(lambda: defaultdict(list))
        for domain, score in sorted(domains.items()):
            for result in score.task_results:
                for capability in set(result.capabilities) if by_capability else {""}:
                    groups[capability][domain].append(result)
        for capability, found in sorted(groups.items()):
            results = [result for each in found.values() for result in each]
            if any(result.tally.trials for result in results):
                sources = [domains[domain] for domain in found]
                heading = _heading(sources) | {"capability": capability}
                pools.append(summary(results, min(score.k for score in sources), heading))
    return pools


def _heading(scores: Sequence[Score]) -> Record:
    shared = ("model", "mode", "label", "perturb", "kind", "agent", "baseline")
    return {name: getattr(scores[0], name) for name in shared} | {
        "domain": ", ".join(score.domain for score in scores),
        "build": ", ".join(score.build for score in scores),
        "current": all(score.current for score in scores),
        "real_data": any(score.real_data for score in scores),
        "grader_version": min(score.grader_version for score in scores),
        "scored_at": max(score.scored_at for score in scores),
    }


def _ratio(amount: float | None, count: int) -> float | None:
    return amount / count if count and amount is not None else None
