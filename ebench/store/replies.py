"""The replies of the models that took part in builds, each under a hash of its request."""

from ebench.authoring.role_models import RoleReply
from ebench.store.files import Stored, restore, save
from ebench.store.folder import Folder


class _Kept(Stored):
    answer: RoleReply


class Replies:
    def __init__(self, folder: Folder) -> None:
        self._path = folder.root / "replies"

    def get(self, key: str) -> RoleReply | None:
        file = self._path / f"{key}.json"
        return restore(file, _Kept).answer if file.is_file() else None

    def put(self, key: str, answer: RoleReply) -> None:
        """The reply is on the disk when this returns."""
        save(self._path / f"{key}.json", _Kept(answer=answer))
