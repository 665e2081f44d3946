"""A score, worked out from what each task adds to it. So any set of tasks can be scored."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Literal

from ebench.models.usage import total
from ebench.scoring.metrics import METRICS, Tally, paired
from ebench.scoring.records import TOTALS, Metric, Score, TaskResult, packed
from ebench.scoring.statistics import interval
from ebench.store.series import Record

Grouping = Literal["capability", "task_kind", "level", "products"]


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
    units = [result.unit for result in results if result.tally.trials]
    trials, missing = sum(t.trials for t in tallies), sum(t.not_evaluated for t in tallies)
    effort: Counter[str] = Counter()
    for result in results:
        effort.update(result.effort)
    evaluated = trials - missing
    spent = {name: total(result.spent[name] for result in results if result.spent) for name in TOTALS}
    pairs = _pairs(results)
    return Score(
        **heading,
        k=k,
        avg=metric_of("avg", tallies, k, units),
        pass_at_k=metric_of("pass_at_k", tallies, k, units),
        pass_hat_k=metric_of("pass_hat_k", tallies, k, units),
        complete=not missing,
        coverage=1 - missing / trials,
        tasks=len(tallies),
        build_tasks=len(results),
        retired=sum(result.retired for result in results),
        trials=trials,
        not_evaluated=missing,
        pairs=len(pairs),
        both_passed=metric_of("avg", pairs, 1) if pairs else None,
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
        calls_vs_reference=_ratio(effort["passed_calls"], effort["reference_calls"]),
        tokens_vs_reference=_ratio(effort["passed_tokens"], effort["reference_tokens"]),
        shares=packed(results),
    )


def _pairs(results: Sequence[TaskResult]) -> list[Tally]:
    """A task whose partner is retired, or beyond the limit, is in no pair."""
    run = {result.task: result for result in results if result.tally.trials}
    return [
        paired(result.tally, run[result.pair].tally)
        for result in run.values()
        if result.pair and result.pair in run and result.task < result.pair
    ]


def metric_of(name: str, tallies: Sequence[Tally], k: int, units: Sequence[str] = ()) -> Metric:
    alone = {tally: METRICS[name]([tally], k) for tally in set(tallies)}
    whole, each = METRICS[name](tallies, k), [alone[tally] for tally in tallies]
    ci_low = interval([task.low for task in each], units=units)[0]
    ci_high = interval([task.high for task in each], units=units)[1]
    return Metric(whole.value, whole.low, whole.high, ci_low, ci_high)


def pooled(scores: Sequence[Score], *, by: Grouping | None = None) -> list[Score]:
    """A score across domains for each agent and label, or for each group of their tasks.

    Of a domain's builds, the current one counts, else the one that was scored last. Builds of questions
    are pooled apart.
    """
    chosen: defaultdict[tuple[bool, str, str], dict[str, Score]] = defaultdict(dict)
    for score in sorted(scores, key=lambda score: (score.current, score.scored_at)):
        chosen[score.apart, score.agent, score.label][score.domain] = score
    return [pool for _, domains in sorted(chosen.items()) for pool in _pools(domains, by)]


def _pools(domains: Mapping[str, Score], by: Grouping | None) -> Iterator[Score]:
    groups: defaultdict[str | int, defaultdict[str, list[TaskResult]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for domain, score in sorted(domains.items()):
        for result in score.task_results:
            for group in _groups(result, by):
                groups[group][domain].append(result)
    for group, found in sorted(groups.items()):
        results = [result for each in found.values() for result in each]
        if any(result.tally.trials for result in results):
            sources = [domains[domain] for domain in found]
            heading = heading_of(sources) | ({by: group} if by else {})
            yield summary(results, min(score.k for score in sources), heading)


def _groups(result: TaskResult, by: Grouping | None) -> Set[str | int]:
    match by:
        case "capability":
            return set(result.capabilities)
        case "task_kind":
            return {result.kind}
        case "level":
            return {result.level} if result.level else set()
        case "products":
            return {result.products} if result.products else set()
    return {""}


def heading_of(scores: Sequence[Score]) -> Record:
    shared = ("model", "mode", "label", "perturb", "kind", "task_kind", "agent", "baseline")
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
