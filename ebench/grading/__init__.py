"""A task's criteria, what an agent did, and the verdict on the two."""

from ebench.grading.activity import Activity, Decline, LoggedCall, Pause
from ebench.grading.criteria import Allowed, Asking, Best, Criteria, Forbidden, Goal, OneOf, Told
from ebench.grading.grader import grade, passes, signature
from ebench.grading.judging import judge
from ebench.grading.mentioning import mentions
from ebench.grading.netting import net
from ebench.grading.verdict import GRADER_VERSION, Breach, Change, NearMiss, Verdict, WrongRow

__all__ = [
    "GRADER_VERSION",
    "Activity",
    "Allowed",
    "Asking",
    "Best",
    "Breach",
    "Change",
    "Criteria",
    "Decline",
    "Forbidden",
    "Goal",
    "LoggedCall",
    "NearMiss",
    "OneOf",
    "Pause",
    "Told",
    "Verdict",
    "WrongRow",
    "grade",
    "judge",
    "mentions",
    "net",
    "passes",
    "signature",
]
