"""Scores with chosen outcomes."""

from ebench.scoring.records import TaskResult
from ebench.scoring.summary import summary

OUTCOMES = {"P": "passed", "F": "failed", "N": "not_evaluated"}


def scored(model, words, *, cost=0.01, tokens=1000, calls=6, **heading):
    """A word for each task (Passed, Failed, Not evaluated), empty if it was not run. Figures are per trial."""
    results = []
    for number, word in enumerate(words):
        ran = len(word) - word.count("N")
        effort = {"turns": 2 * ran, "calls": calls * ran, "code_calls": 0, "inner_calls": 0, "code_trials": 0}
        spent = {"fresh_tokens": tokens and tokens * ran, "cached_tokens": 0, "output_tokens": 0}
        outcomes = {OUTCOMES[letter]: word.count(letter) for letter in set(word)}
        capabilities = [("full_data", "aggregation", "multi_hop")[number % 3]]
        results.append(
            TaskResult(
                f"t{number}", capabilities, False, outcomes, effort, spent | {"cost": cost and cost * ran}
            )
        )
    row = {"domain": "shop", "model": model, "mode": "tools", "label": "default", "baseline": False} | heading
    defaults = {
        "agent": f"{model}-{row['mode']}-0123abcd",
        "build": f"{row['domain']}-11112222",
        "perturb": "",
        "kind": "change",
        "current": True,
        "real_data": False,
        "grader_version": 1,
        "scored_at": "2026-01-01T00:00:00",
    }
    return summary(results, max(map(len, words)), defaults | row)
