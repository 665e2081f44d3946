"""TRL's own trainer and tool loop, on a tiny random model whose words are scripted."""

import json
import re
from itertools import islice

import pytest

import ebench
from tests.harnesses.calls_only import REPLY, turns

trl = pytest.importorskip("trl")

from tokenizers import Tokenizer, decoders, models, pre_tokenizers  # noqa: E402
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast  # noqa: E402
from trl.chat_template_utils import qwen2_5_chat_template  # noqa: E402

from ebench.harnesses.trl import grpo_arguments  # noqa: E402

pytestmark = [pytest.mark.apart, pytest.mark.filterwarnings("ignore:You are using `environment_factory`")]
END = "<|im_end|>"


class Scripted(trl.GRPOTrainer):
    """In a group of two, the first rollout says `script`, and the second gives up at once."""

    def __init__(self, folder, arguments):
        letters = {letter: n for n, letter in enumerate(sorted(pre_tokenizers.ByteLevel.alphabet()))}
        core = Tokenizer(models.BPE(letters, []))
        core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
        core.decoder = decoders.ByteLevel()
        tokenizer = PreTrainedTokenizerFast(
            tokenizer_object=core, eos_token=END, pad_token="<|pad|>", chat_template=qwen2_5_chat_template
        )
        sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
        model = LlamaForCausalLM(
            LlamaConfig(vocab_size=len(tokenizer), max_position_embeddings=10**5, eos_token_id=None, **sizes)
        )
        config = trl.GRPOConfig(
            folder,
            use_cpu=True,
            bf16=False,
            max_steps=1,
            logging_steps=1,
            learning_rate=0.1,
            num_generations=2,
            per_device_train_batch_size=2,
            max_completion_length=50_000,
            save_strategy="no",
            report_to="none",
        )
        super().__init__(model, args=config, processing_class=tokenizer, **arguments)

    def _generate_single_turn(self, prompt_ids, images, num_generations):
        self.seen = self.processing_class.decode(prompt_ids[0])
        texts = [self.script.pop(0), ""][: len(prompt_ids)]
        return [self.processing_class.encode(text + END) for text in texts], None, None

    def play(self, row, script):
        """The rewards of a group."""
        self.script = list(script)
        self._generate_and_score_completions([dict(row), dict(row)])
        assert not self.script
        [rewards] = self._logs["rewards"].values()
        return list(rewards)[-2:]


def as_text(calls):
    texts = (json.dumps({"name": name, "arguments": arguments}) for name, arguments in calls)
    return "\n".join(f"<tool_call>\n{text}\n</tool_call>" for text in texts)


def script_for(run, task):
    """What the model says, and what it should be told."""
    played = list(turns(run, task))
    [((_, closing), _)] = played[-1]
    played = played if task.scenario.offers("ask_user") else played[:-1]
    last = "Bye." if task.scenario.offers("ask_user") else closing["message"]
    script = [*(as_text(call for call, _ in turn) for turn in played), last]
    unknown = str({"error": "Tool no_such_tool not found."})
    return script, [
        unknown if name == "no_such_tool" else text for turn in played for (name, _), text in turn
    ]


def test_the_policy_is_shown_and_earns_what_it_does_in_a_run(run, tmp_path):
    trainer = Scripted(tmp_path, grpo_arguments(run.build.tasks, mode=run.mode))
    for task, row in zip(run.build.tasks, trainer.train_dataset, strict=True):
        script, results = script_for(run, task)
        assert trainer.play(row, script) == pytest.approx([run.progress[task.id], 0])
        assert trainer._metrics["train"]["pass_rate"][-1] == run.passed[task.id] / 2
        assert re.findall(r"<tool_response>\n(.*?)\n</tool_response>", trainer.seen, re.S) == results
        with task.open(run.mode) as episode:
            assert all(message["content"] in trainer.seen for message in episode.messages)
            shown = [*map(json.loads, trainer.seen.split("<tools>\n")[1].split("\n</tools>")[0].split("\n"))]
            assert shown[: len(episode.tools)] == episode.tools
            added = [tool["function"]["name"] for tool in shown[len(episode.tools) :]]
            assert added == [REPLY] * (task.kind == "ask")


def test_pass_or_fail_gives_no_credit_for_a_part(run_in, tmp_path):
    run = run_in("tools")
    tasks = [
        max((t for t in run.build.tasks if run.passed[t.id] == p), key=lambda t: run.progress[t.id])
        for p in (0, 1)
    ]
    assert run.progress[tasks[0].id] > 0
    trainer = Scripted(tmp_path, grpo_arguments(tasks[:1], tasks[1:], reward="passed"))
    assert trainer.play(trainer.train_dataset[0], script_for(run, tasks[0])[0]) == [0, 0]
    assert trainer.play(trainer.eval_dataset[0], script_for(run, tasks[1])[0]) == [1, 0]


def test_a_step_on_a_streamed_task_moves_the_weights(tmp_path):
    [task] = islice(ebench.stream("starter", level=1), 1)
    trainer = Scripted(tmp_path, grpo_arguments([task]))
    trainer.script = [as_text((call.tool, call.arguments) for call in task.reference), "Done."]
    before = trainer.model.lm_head.weight.detach().clone()
    trainer.train()
    assert trainer.state.log_history[0]["rewards/progress/mean"] == 0.5
    assert not trainer.model.lm_head.weight.equal(before)


@pytest.mark.parametrize(
    ("tasks", "options", "cause"),
    [
        (lambda tasks: iter(tasks), {}, "needs a list"),
        (lambda _: [], {}, "needs a list"),
        (list, {"reward": "pass"}, 'Did you mean "passed"'),
        (list, {"mode": "cod"}, "not a mode"),
    ],
)
def test_bad_input_is_refused(run_in, tasks, options, cause):
    with pytest.raises(ebench.InputError, match=cause):
        grpo_arguments(tasks(run_in("tools").build.tasks), **options)
