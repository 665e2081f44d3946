"""Each check catches a planted fault, and nothing downstream runs, then or later."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from itertools import islice

import dagster as dg
import pytest

from ebench.assets.expectations import failures
from ebench.assets.partitions import pair_key
from ebench.authoring.review import Review
from ebench.building import candidates, database, schema, validation
from ebench.fill import fill, fill_order
from ebench.grading import Criteria
from ebench.tasks import compose
from tests.pipeline.project import STAGES


def assert_stopped_at(project, stage, expected):
    """`expected` gives, for each check that must fail, words from its message."""
    run = project.build()
    assert len(run.failures) == len(expected), run.failures
    for check, words in expected.items():
        (failure,) = [text for text in run.failures if text.startswith(f"The check {check} of {stage} ")]
        assert all(word in failure for word in words), failure
    reached = STAGES.index(stage) + 1
    assert list(run.metadata) == STAGES[:reached]
    for later in STAGES[reached:]:
        with pytest.raises(dg.Failure, match=f"{stage} has not passed its checks"):
            project.materialize_alone(later)
    project.instance.add_dynamic_partitions("agent", ["anyone"])
    with pytest.raises(dg.Failure, match="holds no build"):
        project.materialize_alone("rollouts", pair_key("shop", "anyone"))
    assert project.folder.builds() == []


def test_an_unreachable_table_and_a_wrong_fill_order_stop_at_the_schema(project, monkeypatch):
    project.edit("tables:\n", "tables:\n  secrets:\n    columns: {id: {generated: true}}\n")
    monkeypatch.setattr(schema, "fill_order", lambda domain: fill_order(domain)[::-1])
    assert_stopped_at(project, "schema", {"reachable_tables": ["secrets"], "acyclic_fill_order": ["shelves"]})


def test_bad_rows_stop_at_the_database(project, monkeypatch):
    def faulty_fill(domain, into, **settings):
        counts = fill(domain, into, **settings)
        with closing(sqlite3.connect(into)) as connection:
            connection.executescript("""
                CREATE TABLE loose AS SELECT * FROM books;
                DROP TABLE books;
                ALTER TABLE loose RENAME TO books;
                INSERT INTO books SELECT * FROM books LIMIT 1;
                UPDATE books SET pages = 0 WHERE rowid = 2;
                UPDATE books SET genre = 'opera' WHERE rowid = 3;
                UPDATE books SET price = NULL WHERE rowid = 4;
                UPDATE shelves SET reader_id = 'nobody' WHERE rowid = 1;
                UPDATE shelf_books SET added_at = '1900-01-01 00:00:00' WHERE rowid <= 2;
            """)
        return counts

    monkeypatch.setattr(database, "fill", faulty_fill)
    expected = {
        "keys": ["books.id repeats: 2 rows", "books.title repeats: 2 rows"],
        "orphans": ["shelves.reader_id finds no row of readers: 1 row"],
        "ranges": ["books.pages is below 1", "books.genre is none of", "books.price has no value"],
        "invariants": ["shelved_after_publication is broken: 2 rows"],
    }
    assert_stopped_at(project, "database", expected)


def test_a_repair_that_overrules_a_fill_only_warns_and_does_so_again_when_reused(project):
    repair = "{sql: SELECT * FROM readers WHERE joined_on < :now, repair: UPDATE readers SET joined_on = '2030-01-01'}"
    project.edit("invariants:\n", f"invariants:\n  late: {repair}\n")
    project.register()
    project.instance.add_dynamic_partitions("domain", ["shop"])
    project.materialize_alone("schema")
    for _ in range(2):
        result = project.materialize_alone("database")
        (warning,) = (check for check in result.get_asset_check_evaluations() if not check.passed)
        assert (result.success, warning.check_name, warning.severity.value) == (True, "time_order", "WARN")
        assert "readers.joined_on is after now: 20 rows" in warning.description
        assert "2030-01-01" in warning.metadata["failing rows"].value


def test_malformed_candidates_stop_before_the_gates(project, monkeypatch):
    def faulty_compose(environment, seed, **_):
        first, second = islice(compose(environment, seed=seed), 2)
        return [first, first, replace(second, instruction=" ", oracle="", witness="(", capabilities=("x",))]

    monkeypatch.setattr(candidates, "compose", faulty_compose)
    words = ["Candidates repeat", "No instruction", "The oracle is", "The witness is", "Unknown capabilities"]
    assert_stopped_at(project, "candidate_tasks", {"well_formed": words})


def test_unsolvable_tasks_never_become_a_build(project, monkeypatch):
    select = Review.select

    def faulty_select(*arguments):
        first, second = (judgement for judgement in select(*arguments) if judgement.task)
        return [
            replace(first, task=replace(first.task, reference=())),
            replace(second, task=replace(second.task, criteria=Criteria())),
        ]

    monkeypatch.setattr(Review, "select", faulty_select)
    assert_stopped_at(project, "validated_tasks", {"solvable": ["The reference fails", "nothing passes"]})


def test_a_reference_fails_if_one_of_its_reads_is_refused(starter, composed):
    task = composed[0].task
    read = replace(next(call for call in task.reference if not call.writes), arguments={"unknown": 1})
    assert validation._reference_passes(starter, task)
    assert not validation._reference_passes(starter, replace(task, reference=(read, *task.reference)))


def test_a_short_count_says_which_gates_rejected_how_many(project, monkeypatch):
    def idle_witnesses(environment, seed, **_):
        return [replace(each, witness="pass") for each in islice(compose(environment, seed=seed), 3)]

    monkeypatch.setattr(candidates, "compose", idle_witnesses)
    words = ["2 tasks were asked for: found 0", "Of 3 candidates", "solvable 3"]
    assert_stopped_at(project, "validated_tasks", {"count": words})
    assert (project.folder.failed_path("shop") / "judgements.parquet").is_file()


def test_more_candidates_are_drawn_when_the_stored_ones_fall_short(project, monkeypatch):
    def idle_witnesses(environment, seed, **_):
        return (replace(each, witness="pass") for each in compose(environment, seed=seed))

    monkeypatch.setattr(candidates, "compose", idle_witnesses)
    assert project.build().failures == ()
    build = project.folder.current("shop")
    assert len(build.tasks) == 2
    assert sum(judgement.failed_gate == "solvable" for judgement in build.judgements) > 5


def test_an_expectation_that_cannot_run_is_a_failure():
    import great_expectations.expectations as gxe
    import pandas as pd

    (found,) = failures(pd.DataFrame({"a": [1]}), [gxe.ExpectColumnValuesToBeUnique(column="b")])
    assert "could not be checked" in found.text
