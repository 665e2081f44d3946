from itertools import islice

import pytest

from ebench.compute.mapping import HERE
from ebench.compute.processes import Processes
from ebench.errors import InputError
from ebench.resources.compute import Compute
from ebench.tasks import compose
from ebench.tasks.gates.stream import Gates
from tests.cli.test_commands import command


def test_other_processes_compose_and_judge_as_this_one_does(starter):
    def judged(mapper):
        candidates = list(islice(compose(starter, seed=3, mapper=mapper), 8))
        return list(Gates(starter).judge_all([*candidates, *candidates[:4]], mapper))

    here = judged(HERE)
    assert judged(Processes(2)) == here
    assert any("has the same diff" in judgement.reason for judgement in here[8:])


def test_real_rows_do_not_go_to_a_remote_scheduler(tmp_path, monkeypatch):
    monkeypatch.setattr("ebench.resources.compute.connect", lambda *place: place)
    (config := tmp_path / "benchmark.yaml").write_text("compute: {scheduler: 'tcp://cluster.invalid:8786'}")
    assert Compute(config=str(config)).cluster(private=False)
    with pytest.raises(InputError, match="holds real data"):
        Compute(config=str(config)).cluster(private=True)


@pytest.mark.parametrize(
    ("compute", "message"),
    [("{workers: 2, scheduler: 'a:1'}", "keep one"), ("{workers: 0}", "compute.workers")],
)
def test_a_bad_compute_section_is_refused(tmp_path, compute, message):
    (config := tmp_path / "benchmark.yaml").write_text(f"domains: [starter]\ncompute: {compute}")
    code, printed = command("check", str(config))
    assert code == 2 and message in printed
