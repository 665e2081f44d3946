"""`ebench export traces`, read back as a trainer would."""

import json
import pickle
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import pytest

import ebench
from ebench.domain.kinds import KIND_NAMES
from ebench.environment import MODES
from ebench.store import Folder
from ebench.training import trace_building
from ebench.training.recording import recorded
from tests.agents.builds import publish_tasks
from tests.agents.servers import call, says, server
from tests.cli.test_commands import command

pytestmark = pytest.mark.slow

__all__ = ["server"]
BUILD = ("--domain", "starter", "--tasks", "6", "--questions", "3")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    with chdir(root := tmp_path_factory.mktemp("traces")):
        code, printed = command("run", *BUILD, "--model", "baseline/careless")
    assert code == 0, printed
    return root, printed


@pytest.fixture
def export(built, monkeypatch):
    monkeypatch.chdir(built[0])

    def run(*flags):
        code, printed = command("export", "traces", "--to", "t.jsonl", *flags)
        assert code == 0, printed
        return [
            [json.loads(line) for line in Path(name).read_bytes().splitlines()]
            for name in ("t.jsonl", "t.index.jsonl")
        ]

    return run


def reasoning(line):
    return [m for m in line["messages"][:-1] if m["role"] == "assistant" and "tool_calls" not in m]


def test_questions_are_scored_apart(built):
    assert "Questions, which are not part of the benchmark" in built[1]
    overall = ebench.scores(built[0] / "ebench-out", by="overall")
    assert overall[["kind", "tasks"]].to_numpy().tolist() == [["change", 6], ["question", 3]]


def test_every_exported_trace_replays_with_identical_results_and_passes(export):
    lines, index = export("--count", "16", "--mode", "tools", "--mode", "code")
    bench = ebench.load("ebench-out", "starter")
    assert len({json.dumps(line) for line in lines}) == 16
    assert {(row["kind"], row["mode"]) for row in index} == {
        (k, m) for k in ("change", "question") for m in ("tools", "code")
    }
    for line, row in zip(lines, index, strict=True):
        task = ebench.task(row["address"])
        episode = task.open(row["mode"])
        assert set(line) == {"messages", "tools"} and (line["messages"][:2], line["tools"]) == (
            episode.messages,
            episode.tools,
        )
        results = {m["tool_call_id"]: m["content"] for m in line["messages"] if m["role"] == "tool"}
        for each in (each for message in line["messages"] for each in message.get("tool_calls", ())):
            result = episode.call(each["function"]["name"], each["function"]["arguments"])
            assert result.ok and result.text == results.pop(each["id"])
        assert episode.grade().passed and not results and "slip" not in json.dumps(line["messages"])
        assert task.split == "train" and row["shape"] not in {each.shape for each in bench.tasks}


def test_a_builds_task_opens_alone_and_is_found_by_its_address(export):
    bench = ebench.load("ebench-out", "starter")
    task = pickle.loads(pickle.dumps(bench.tasks[-1]))
    assert (
        ebench.task(task.address) == task and task.open("code").tools == bench.episode(task.id, "code").tools
    )


def test_exported_tasks_of_both_sides_are_in_neither_and_it_says_so(starter, composed, tmp_path):
    sides = ("train", "test", "mixed", "mixed")
    tasks = [replace(each.task, side=side) for each, side in zip(composed, sides, strict=False)]
    publish_tasks(Folder(tmp_path), starter, tasks)
    for side in ("train", "test", "mixed"):
        _, printed = command(
            "export", "tasks", "--out", str(tmp_path), "--split", side, "--to", str(to := tmp_path / "t")
        )
        assert [json.loads(line)["split"] for line in to.read_bytes().splitlines()] == [side] * sides.count(
            side
        )
        assert ("in neither: 2" in " ".join(printed.split())) == (side != "mixed")


def test_traces_of_a_kind_need_a_build_that_has_it(export):
    code, printed = command("export", "traces", "--to", "none.jsonl", "--kind", "cases")
    assert code == 2 and "ebench build --kind cases" in printed


def test_traces_cover_the_builds_kinds_with_their_questions_and_refusals(export, tmp_path):
    out = ("--out", str(tmp_path))
    code, printed = command(
        "build", "--domain", "starter", "--kind", "all", "--level", "2", "--tasks", "9", *out
    )
    assert code == 0, printed
    lines, index = export("--count", "18", "--mode", "tools", "--mode", "code", *out)
    assert {(row["kind"], row["level"]) for row in index} == {(kind, 2) for kind in KIND_NAMES}
    for line, row in zip(lines, index, strict=True):
        task = ebench.task(row["address"])
        assert (task.id, task.split) == (row["task_id"], "train")
        with task.open(row["mode"]) as episode:
            heard = [each for m in line["messages"] if m.get("tool_calls") for each in episode.step(m)]
            assert heard == [m for m in line["messages"] if m["role"] == "tool"]
            assert episode.step(line["messages"][-1]) == [] and episode.grade().passed
    calls = [each["function"] for line in lines for m in line["messages"] for each in m.get("tool_calls", ())]
    assert {"ask_user", "decline", "submit_answer"} <= {each["name"] for each in calls}
    _, index = export("--count", "4", "--kind", "plan", "--level", "3-4", *out)
    assert [(row["kind"], row["level"]) for row in index] == [("plan", 3), ("plan", 4)] * 2


@pytest.mark.parametrize("mode", MODES)
def test_a_trace_does_not_know_what_a_message_or_the_user_will_say(mode):
    def turns(task):
        trace = recorded(task.origin.environment, task, mode)
        return [
            json.dumps(m["tool_calls"], ensure_ascii=False) for m in trace.messages if m.get("tool_calls")
        ]

    first, *later = turns(next(ebench.stream("starter", "cases", 2)))
    second = next(turn for turn in later if "search_tools" not in turn)
    assert "list_inbox" in first and "search_books" not in first and "search_books" in second
    vague = next(task for task in ebench.stream("starter", "ask", 2) if "vague" in task.shape)
    made, withheld = turns(vague), vague.stated["shelf_1"]
    asked = next(place for place, turn in enumerate(made) if "ask_user" in turn)
    assert withheld not in vague.instruction + "".join(made[: asked + 1])


def test_supervision_changes_only_the_weight_of_reasoning(export):
    masked, full = (export("--count", "4", "--supervision", setting)[0] for setting in ("masked", "full"))
    assert {m["weight"] for line in masked for m in reasoning(line)} == {0}
    for message in (message for line in masked for message in reasoning(line)):
        message["weight"] = 1
    assert masked == full


def test_a_teacher_sees_only_the_past_and_what_it_makes_up_is_dropped(export, server):
    [plain], _ = export("--count", "1")
    later = next(m["content"] for m in plain["messages"] if m["role"] == "tool")
    server.script(
        says(f"I bet it is {json.loads(later)['items'][0]['id']}."), says("Now I know where to look.")
    )
    [taught], _ = export("--count", "1", "--teacher", "openai/test", "--api-base", server.url)
    assert [m["content"] for m in reasoning(taught)[:2]] == [
        reasoning(plain)[0]["content"],
        "Now I know where to look.",
    ]
    assert later not in server.requests[0]["messages"][1]["content"]
    assert later in server.requests[1]["messages"][1]["content"]


def test_a_models_passed_trials_on_the_train_split(export, server):
    tasks = ebench.load("ebench-out", "starter").tasks

    def respond(request):
        task = next(task for task in tasks if task.instruction == request["messages"][1]["content"])
        if len(request["messages"]) > 2 or task is tasks[0]:
            return says("All done.")
        return says("Let me code it.", [call("exec_code", {"code": task.solution})])

    server.respond = respond
    command(
        "run",
        *BUILD[:4],
        "--model",
        "openai/test",
        "--api-base",
        server.url,
        "--mode",
        "code",
        "--trials",
        "2",
    )
    lines, index = export("--domain", "starter", "--model", "openai/test")
    expected = {task.id for task in tasks[1:] if task.split == "train"}
    assert sorted(row["task_id"] for row in index) == sorted(expected) != []
    assert {(m["content"], m["weight"]) for line in lines for m in reasoning(line)} == {
        ("Let me code it.", 0)
    }

    code, printed = command("export", "traces", "--to", "all.jsonl", "--model", "openai/test")
    assert code == 0 and "starter-questions: left out, since openai/test has no passed" in printed, printed
    assert Path("all.jsonl").read_bytes() == Path("t.jsonl").read_bytes()


def test_a_model_without_a_passed_trial_exports_nothing(export):
    code, printed = command("export", "traces", "--to", "none.jsonl", "--model", "openai/absent")
    assert code == 1 and "openai/absent has no passed trial" in " ".join(printed.split())
    assert not Path("none.jsonl").exists()


def tampered(trace):
    *before, last, closing = trace.messages
    return replace(trace, messages=(*before, last | {"content": "{}"}, closing))


def prescient(trace):
    system, user, first, result, *rest = trace.messages
    return replace(trace, messages=(system, user, first | {"content": result["content"]}, result, *rest))


def in_the_test_split(trace):
    return replace(trace, task=replace(trace.task, side="test"))


@pytest.mark.parametrize(
    ("spoil", "check"), [(tampered, "replay"), (prescient, "grounded"), (in_the_test_split, "held_out")]
)
def test_a_spoiled_trace_fails_its_check_and_nothing_is_written(export, monkeypatch, composed, spoil, check):
    def fresh(build, *_):
        return [spoil(recorded(build.environment, composed[0].task, "tools"))]

    monkeypatch.setattr(trace_building, "_fresh", fresh)
    before = list(Folder("ebench-out").root.glob("traces/*"))
    code, printed = command("export", "traces", "--to", "bad.jsonl", "--count", "1", "--seed", "9")
    assert code == 1 and f"The check {check} of" in printed and not Path("bad.jsonl").exists()
    assert list(Folder("ebench-out").root.glob("traces/*")) == before
