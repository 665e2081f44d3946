"""Rollouts for reinforcement learning, with the verdict as the reward.

python examples/plain_loop.py OUT DOMAIN MODEL [API_BASE]
"""

import sys
from concurrent.futures import ThreadPoolExecutor

import litellm

import ebench

out, domain, model, *api_base = sys.argv[1:]
bench = ebench.load(out, domain)


def policy(messages: list[dict], tools: list[dict]) -> dict:
    """Put your own sampler here."""
    reply = litellm.completion(model, messages, tools=tools, api_base=api_base[0] if api_base else None)
    return reply.choices[0].message.model_dump(exclude_none=True)


def rollout(task_id: str) -> tuple[list[dict], float]:
    with bench.episode(task_id) as episode:
        messages = episode.messages
        for _ in range(50):
            messages.append(reply := policy(messages, episode.tools))
            messages += episode.step(reply)
            if episode.done:
                break
        return messages, float(episode.grade().passed)


with ThreadPoolExecutor(8) as threads:
    rewards = [reward for _, reward in threads.map(rollout, [task.id for task in bench.tasks])]
print(f"Mean reward: {sum(rewards) / len(rewards):.2f}")
