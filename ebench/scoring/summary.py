"""A score's columns, worked out from what each task adds to it. So any set of tasks can be scored."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from ebench.models.usage import total
from ebench.scoring.metrics import Tally, avg_at_k, pass_at_k, pass_hat_k
from ebench.scoring.statistics import interval
from ebench.store.series import Record

METRICS = {"avg": avg_at_k, "pass_at_k": pass_at_k, "pass_hat_k": pass_hat_k}
MEANS = ("turns", "calls", "code_calls", "inner_calls")
TOTALS = ("fresh_tokens", "cached_tokens", "output_tokens", "cost")
SUMMARY = {
    "k": "int64",
    **dict.fromkeys((*METRICS, "coverage"), "float64"),
    "complete": "bool",
    **{f"{metric}_{end}": "float64" for metric in METRICS for end in ("ci_low", "ci_high", "low", "high")},
    **dict.fromkeys(("tasks", "build_tasks", "retired", "trials", "not_evaluated"), "int64"),
    **dict.fromkeys((*MEANS, "calls_per_turn", "code_share", *TOTALS, "cost_per_task"), "float64"),
}


@dataclass(frozen=True)
class Share:
    """What one task of the build adds to a score. One that the score does not cover has no trials."""

    task: str
    capabilities: Sequence[str]
    retired: bool
    outcomes: dict[str, int]
    effort: dict[str, int]
    """Sums over the evaluated trials."""
    spent: dict[str, float | None]
    """Sums over all attempts, since the broken ones were paid for too. Empty if none used anything."""

    @property
    def tally(self) -> Tally:
        return Tally(*(self.outcomes.get(name, 0) for name in ("passed", "failed", "not_evaluated")))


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


def summary(shares: Sequence[Share], k: int) -> Record:
    """The columns of SUMMARY. At least one of the tasks must have trials."""
    tallies = [tally for share in shares if (tally := share.tally).trials]
    trials, missing = sum(t.trials for t in tallies), sum(t.not_evaluated for t in tallies)
    row: Record = {"k": k, "complete": not missing, "coverage": 1 - missing / trials}
    row |= {"tasks": len(tallies), "build_tasks": len(shares), "trials": trials, "not_evaluated": missing}
    row["retired"] = sum(share.retired for share in shares)
    for name, metric in METRICS.items():
        whole, each = metric(tallies, k), [metric([tally], k) for tally in tallies]
        row |= {name: whole.value, f"{name}_low": whole.low, f"{name}_high": whole.high}
        row[f"{name}_ci_low"] = interval([score.low for score in each])[0]
        row[f"{name}_ci_high"] = interval([score.high for score in each])[1]

    effort: Counter[str] = Counter()
    for share in shares:
        effort.update(share.effort)
    evaluated = trials - missing
    row |= {name: _ratio(effort[name], evaluated) for name in MEANS}
    row |= {name: total(share.spent[name] for share in shares if share.spent) for name in TOTALS}
    return row | {
        "calls_per_turn": _ratio(effort["calls"], effort["turns"]),
        "code_share": _ratio(effort["code_trials"], evaluated),
        "cost_per_task": _ratio(row["cost"], evaluated),
    }


def packed(shares: Sequence[Share]) -> str:
    return json.dumps([asdict(share) for share in shares], separators=(",", ":"))


def pooled(rows: Sequence[Record], *, by_capability: bool = False) -> list[Record]:
    """A score across domains for each agent and label, or for each of their capabilities.

    Of a domain's builds, the current one counts, else the one that was scored last. Questions are
    pooled apart.
    """
    chosen: defaultdict[tuple[str, str, str], dict[str, Record]] = defaultdict(dict)
    for row in sorted(rows, key=lambda row: (row["current"], row["scored_at"])):
        chosen[row["kind"], row["agent"], row["label"]][row["domain"]] = row
    pools = []
    for _, domains in sorted(chosen.items()):
        groups: defaultdict[str, defaultdict[str, list[Share]]] = defaultdict(lambda: defaultdict(list))
        for domain, row in sorted(domains.items()):
            for share in (Share(**fields) for fields in json.loads(row["shares"])):
                for group in set(share.capabilities) if by_capability else {""}:
                    groups[group][domain].append(share)
        for group, found in sorted(groups.items()):
            shares = [share for each in found.values() for share in each]
            if any(share.tally.trials for share in shares):
                sources = [domains[domain] for domain in found]
                pools.append(
                    _heading(sources)
                    | summary(shares, min(row["k"] for row in sources))
                    | ({"capability": group} if by_capability else {})
                )
    return pools


def _heading(rows: Sequence[Record]) -> Record:
    return {
        **{
            name: rows[0][name] for name in ("model", "mode", "label", "perturb", "kind", "agent", "baseline")
        },
        **{name: ", ".join(row[name] for row in rows) for name in ("domain", "build")},
        "current": all(row["current"] for row in rows),
        "real_data": any(row.get("real_data") for row in rows),
        "grader_version": min(row["grader_version"] for row in rows),
        "scored_at": max(row["scored_at"] for row in rows),
    }


def _ratio(amount: float | None, count: int) -> float | None:
    return amount / count if count and amount is not None else None
