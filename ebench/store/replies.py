"""The replies of the models that took part in builds, each under a hash of its request."""

from ebench.authoring.role_models import RoleReply
from ebench.errors import InputError
from ebench.store.files import Stored, restore, save
from ebench.store.folder import Folder


class _Kept(Stored):
    answer: RoleReply


class Replies:
    def __init__(self, folder: Folder) -> None:
        self._path = folder.root / "replies"

    def get(self, key: str) -> RoleReply | None:
        if not (file := self._path / f"{key}.json").is_file():
            return None
        try:
            return restore(file, _Kept).answer
        except InputError as error:
            cause = str(error).partition("\n")[0]
            raise InputError(
                f"{cause}\nRestore it, or remove that one file to ask the model again."
            ) from None

    def put(self, key: str, answer: RoleReply) -> None:
        """The reply is on the disk when this returns."""
        save(self._path / f"{key}.json", _Kept(answer=answer))
