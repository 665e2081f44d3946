"""What Great Expectations asks of a build's tasks."""

from collections.abc import Sequence

from ebench.assets.expectations import failures
from ebench.building.mix import Share
from ebench.building.outcomes import Failure, Findings
from ebench.store import digest
from ebench.tasks import Task
from ebench.tasks.kinds.registry import KINDS


def check_tasks(shares: Sequence[Share], tasks: Sequence[Task]) -> Findings:
    return {"count": _counted(shares, tasks), "true_to_kind": _proved(tasks), "paired": _paired(tasks)}


def _counted(shares: Sequence[Share], tasks: Sequence[Task]) -> list[Failure]:
    import great_expectations.expectations as gxe
    import pandas as pd

    wanted = sum(share.count for share in shares)
    in_all = [
        gxe.ExpectTableRowCountToEqual(value=wanted, description=f"{wanted} tasks were asked for"),
        gxe.ExpectColumnValuesToBeUnique(column="id", description="Tasks repeat"),
    ]
    frame = pd.DataFrame([(task.id, task.instruction) for task in tasks], columns=["id", "instruction"])
    found = failures(frame, in_all, label="id")
    if len(shares) == 1:
        return found
    counts = [(str(share), share.count, sum(map(share.holds, tasks))) for share in shares]
    full = gxe.ExpectColumnPairValuesToBeEqual(
        column_A="tasks", column_B="wanted", description="These do not have their share of the tasks"
    )
    return found + failures(pd.DataFrame(counts, columns=["share", "wanted", "tasks"]), [full], label="share")


def _proved(tasks: Sequence[Task]) -> list[Failure]:
    import great_expectations.expectations as gxe
    import pandas as pd

    rows = [
        (task.id, task.kind, " ".join(task.checks))
        for task in tasks
        if KINDS[task.kind].proof and not Share(task.kind, task.level).composed
    ]
    proved = gxe.ExpectColumnValuesToMatchRegex(
        column="checks", regex=r"\btrue_to_kind\b", description="These have not passed their kind's proof"
    )
    return (
        failures(pd.DataFrame(rows, columns=["id", "kind", "checks"]), [proved], label="id") if rows else []
    )


def _paired(tasks: Sequence[Task]) -> list[Failure]:
    import great_expectations.expectations as gxe
    import pandas as pd

    rows = [
        (task.id, task.pair, str(Share(task.kind, task.level)), place, _answer(task))
        for place, task in enumerate(tasks)
        if task.pair
    ]
    if not rows:
        return []
    own = pd.DataFrame(rows, columns=["id", "pair", "share", "place", "answer"])
    frame = own.merge(own.add_prefix("partner_"), how="left", left_on="pair", right_on="partner_id")
    frame["apart"] = (frame.place - frame.partner_place).abs()
    expectations = [
        gxe.ExpectColumnPairValuesToBeEqual(
            column_A="id", column_B="partner_pair", description="No partner names these"
        ),
        gxe.ExpectColumnPairValuesToBeEqual(
            column_A="share",
            column_B="partner_share",
            description="No partner has the kind and level of these",
        ),
        gxe.ExpectColumnValuesToBeInSet(column="apart", value_set=[1], description="Partners stand apart"),
        gxe.ExpectSelectColumnValuesToBeUniqueWithinRecord(
            column_list=["answer", "partner_answer"], description="Partners have the same answer"
        ),
    ]
    return failures(frame, expectations, label="id")


def _answer(task: Task) -> str:
    """What a solver must do, and what must come of it."""
    return digest(repr(task.criteria), [(call.tool, call.arguments) for call in task.reference])
