"""Replays the calls that the sidecar recorded, and writes the reward where Harbor reads it.

python -m ebench.harnesses.harbor.verifier BUILD TASK REWARD CALLS LOGS
"""

import json
import sys
from pathlib import Path

from ebench.harnesses.replying import Replying
from ebench.store import Build


def main(build: str, task: str, reward: str, calls: str, logs: str) -> None:
    if not Path(calls).is_file():
        sys.exit(
            f"The sidecar's {calls} was not collected. That is not the agent's fault, so there is no reward."
        )
    with Build(Path(build)).episode(task) as episode:
        playing = Replying(episode)
        for line in Path(calls).read_text(encoding="utf-8").splitlines():
            playing.call(*json.loads(line))
    details = episode.grade().in_brief()
    Path(logs, "verdict.json").write_text(json.dumps(details, indent=2) + "\n", encoding="utf-8")
    # One number only, or Harbor gives no pass@k.
    Path(logs, "reward.txt").write_text(f"{float(details[reward])}\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
