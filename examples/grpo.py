"""Trains a small model with GRPO on fresh tasks of level 1. Needs the `train` extra.

python examples/grpo.py [--model NAME] [--domain D] [--warm-up N] [--steps N] [--max-length TOKENS] [--out DIR]
"""

import argparse
from itertools import islice
from pathlib import Path

import torch
from datasets import Dataset
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer
from trl.chat_template_utils import qwen3_template, supports_tool_calling

import ebench
from ebench.harnesses.trl import grpo_arguments

HERE = Path(__file__).parent
GROUP = 4


def solved(task) -> dict:
    """A task's reference calls, as a chat."""
    with task.open() as episode:
        messages = episode.messages
        for call in task.reference:
            function = {"name": call.tool, "arguments": call.arguments}
            turn = {"role": "assistant", "tool_calls": [{"type": "function", "function": function}]}
            messages += [turn, *episode.step(turn)]
        return {"messages": [*messages, {"role": "assistant", "content": "Done."}], "tools": episode.tools}


parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
parser.add_argument("--domain", default=HERE / "chores.yaml")
parser.add_argument("--warm-up", type=int, default=16, help="supervised steps, of one task each")
parser.add_argument("--steps", type=int, default=6, help=f"GRPO steps, of {GROUP} rollouts of one task each")
parser.add_argument("--max-length", type=int, default=200, help="of a rollout, with its tools' results")
parser.add_argument("--out", default="grpo", help="where the model goes")
args = parser.parse_args()

tasks = ebench.stream(args.domain, kind="change", level=1)
model = AutoModelForCausalLM.from_pretrained(args.model, dtype=torch.float32)
tokenizer = AutoTokenizer.from_pretrained(args.model)
if not supports_tool_calling(tokenizer):
    tokenizer.chat_template = (HERE / "finetune_chat.jinja").read_text(encoding="utf-8")
    tokenizer.response_template = qwen3_template  # reads the same <tool_call> tags
settings = {
    "output_dir": args.out,
    "use_cpu": not torch.cuda.is_available(),
    "bf16": False,
    "gradient_checkpointing": False,
    "lr_scheduler_type": "constant",
    "logging_steps": 1,
    "save_strategy": "no",
    "report_to": "none",
    "disable_tqdm": True,
}

# A model that never makes a right call earns the same 0 in every rollout, and GRPO has nothing to learn from.
if args.warm_up:
    chats = Dataset.from_list([*map(solved, islice(tasks, args.warm_up))], on_mixed_types="use_json")
    config = SFTConfig(
        **settings,
        max_steps=args.warm_up,
        per_device_train_batch_size=1,
        learning_rate=2e-4,
        assistant_only_loss=True,
        max_length=None,
    )
    SFTTrainer(model, config, train_dataset=chats, processing_class=tokenizer).train()

config = GRPOConfig(
    **settings,
    max_steps=args.steps,
    num_generations=GROUP,
    per_device_train_batch_size=GROUP,
    max_completion_length=args.max_length,
    max_tool_calling_iterations=3,
    log_completions=True,
)
trainer = GRPOTrainer(
    model, args=config, processing_class=tokenizer, **grpo_arguments(list(islice(tasks, args.steps)))
)
trainer.train()
trainer.save_model()
