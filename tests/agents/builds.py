"""A build of the starter domain with plain tasks, so that these tests do not depend on the composer."""

import shutil

import pytest

from ebench.building.specs import domain_json
from ebench.environment import Episode, Journal
from ebench.grading import Criteria
from ebench.store import Build, Folder, save
from ebench.store.builds import DATABASE, DOMAIN, MANIFEST, TASKS, Manifest
from ebench.store.files import checksums
from ebench.store.records import write_records
from ebench.tasks.task import Call, Slip, Task


def shelf_task(environment, number):
    """Create a shelf and put two books on it. Odd tasks have a near miss."""
    actor = environment.query(Journal(None), "SELECT id FROM readers ORDER BY id")[0]["id"]
    books = [
        row["id"] for row in environment.query(Journal(None), "SELECT id FROM books ORDER BY id LIMIT 3")
    ]
    name = f"Pile {number}"

    def solve(chosen):
        episode = Episode(environment, actor)
        shelf = episode.call("create_shelf", {"name": name}).value["id"]
        adds = [Call("add_book_to_shelf", {"shelf_id": shelf, "book_id": book}, True, 3) for book in chosen]
        assert all(episode.call(add.tool, add.arguments).ok for add in adds)
        return episode.changes(), (Call("create_shelf", {"name": name}, True, 2), *adds)

    changes, writes = solve(books[:2])
    wrong, wrong_writes = solve(books[1:])
    return Task(
        instruction=f'Make a shelf "{name}" with the first two books.',
        actor=actor,
        oracle="",
        witness="",
        criteria=Criteria(changes),
        reference=(Call("list_my_shelves", {}, False, 1), *writes),
        near_misses=(Slip("wrong book", wrong, writes=wrong_writes),) if number % 2 else (),
        solution=f"s = create_shelf(name={name!r})\nfor b in {books[:2]!r}:\n"
        "    add_book_to_shelf(shelf_id=s['id'], book_id=b)",
    )


def publish(folder, environment, tasks, fingerprint="rows-1"):
    return publish_tasks(folder, environment, [shelf_task(environment, n) for n in range(tasks)], fingerprint)


def publish_tasks(folder, environment, tasks, fingerprint="rows-1"):
    build_id = f"{fingerprint}-{len(tasks)}"
    path = folder.build_path(build_id)
    path.mkdir(parents=True)
    shutil.copyfile(environment.path, path / DATABASE)
    (path / DOMAIN).write_text(domain_json(environment.domain), encoding="utf-8")
    write_records(path / TASKS, Task, tasks)
    facts = {"recipe": "", "created": str(len(folder.builds())), "release": "0", "seed": 0, "scale": 1}
    manifest = Manifest(
        id=build_id,
        name="starter",
        fingerprint=fingerprint,
        tasks=len(tasks),
        checksums=checksums(path),
        **facts,
    )
    save(path / MANIFEST, manifest)
    folder.make_current(Build(path))
    return Build(path)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "out")


@pytest.fixture
def build(folder, starter):
    return publish(folder, starter, 6)
