"""What has been spent under one budget, by any number of processes."""

from filelock import FileLock

from ebench.models.budget import dollars
from ebench.store.files import Stored, digest, restore, save
from ebench.store.folder import Folder


class Spending(Stored):
    key: str
    spent: float = 0
    requests: int = 0
    guessed: int = 0
    """Those of the requests whose cost the provider did not report."""


class Ledger:
    """All who open one key draw on one budget. Opening one writes nothing."""

    def __init__(self, folder: Folder, key: str, limit: float) -> None:
        self.limit = limit
        self._key = key
        self._path = folder.root / "budgets" / f"{digest(key)}.json"

    def read(self) -> Spending:
        return restore(self._path, Spending) if self._path.is_file() else Spending(key=self._key)

    def left(self) -> float:
        return round(self.limit - self.read().spent, 12)  # ten dimes must make a dollar

    def charge(self, cost: float, *, guessed: bool = False) -> None:
        """The charge is on the disk when this returns."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self._path.with_suffix(".lock")):
            was = self.read()
            sums = {"spent": was.spent + cost, "requests": was.requests + 1, "guessed": was.guessed + guessed}
            save(self._path, was.model_copy(update=sums))

    def summary(self) -> str:
        now = self.read()
        line = (
            f"Spent {dollars(now.spent)} of the budget of {dollars(self.limit)} on {now.requests} requests."
        )
        guesses = f" {now.guessed} came without a cost, and were charged by their size."
        return line + (guesses if now.guessed else "")
