"""Stored trials with chosen outcomes."""

from ebench.agents import Agent, Trial
from ebench.grading import Activity
from ebench.models.usage import Usage
from ebench.scoring.scores import score_agent
from ebench.store.plans import Plan, save_plan
from ebench.store.series import Series


def store(folder, build, words, model="acme/big", mode="tools", label="default", trials=None, **facts):
    """A word for each of the first tasks (Passed, Failed, Not evaluated, or . for none), scored."""
    agent = Agent(model=model, mode=mode)
    series = Series.of(folder, build.fingerprint, agent, label)
    save_plan(series, build, Plan(trials=trials or len(words[0]), limit=len(words)))
    facts = {"usage": (Usage(10, 20, 30, 0.5),), "turns": 2, "calls": 6} | facts
    for task, word in zip(build.tasks, words, strict=False):
        for number, letter in enumerate(word, 1):
            if letter != ".":
                stop = "provider_fault" if letter == "N" else "finished"
                series.add(
                    Trial(task.id, number, stop, Activity(() if letter == "F" else task.changes), **facts)
                )
    for scoring in score_agent(folder, build, agent.slug):
        scoring.publish()
    return series
