"""`ebench run` on six plain tasks, with a model whose every reply costs ten cents."""

import json

from ebench.scoring.verdicts import read_trials
from tests.cli.test_commands import command

PRICES = {"input": 0, "output": 2000}


class Project:
    def __init__(self, folder, build, server, config):
        self.folder, self.build, self.server, self.config = folder, build, server, config
        self.configure()

    def configure(self, **settings):
        model = {"model": "openai/test", "api_base": self.server.url, "prices": PRICES, "retries": 0}
        model = {name: value for name, value in (model | settings).items() if value is not None}
        self.config.write_text(json.dumps({"models": [model], "trials": 1}))

    def arguments(self, *flags):
        places = ["--out", self.folder.root, "--config", self.config, "--build", self.build.id]
        return [str(word) for word in ("run", *places, "--no-probe", *flags)]

    def run(self, *flags):
        return command(*self.arguments(*flags))

    def outcomes(self):
        return read_trials(self.folder).outcome.value_counts().to_dict()

    def files(self):
        kept = (file for part in ("trials", "scores") for file in self.folder.root.glob(f"{part}/**/*"))
        return {file: file.read_bytes() for file in kept if file.is_file()}
