"""Net diffs and the verdicts on them."""

from ebench.grading.grader import grade, passes, signature
from ebench.grading.mentioning import mentions
from ebench.grading.netting import net
from ebench.grading.verdict import GRADER_VERSION, Change, NearMiss, Verdict, WrongRow

__all__ = [
    "GRADER_VERSION",
    "Change",
    "NearMiss",
    "Verdict",
    "WrongRow",
    "grade",
    "mentions",
    "net",
    "passes",
    "signature",
]
