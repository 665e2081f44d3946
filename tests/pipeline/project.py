"""A small project on disk, driven through the real jobs."""

import dagster as dg

from ebench.building.specs import build_specs, register_spec, specs_for
from ebench.config import load_config
from ebench.configs import domain_source
from ebench.pipelines.assembly import assemble
from ebench.pipelines.jobs import BUILD_ASSETS
from ebench.pipelines.runner import Runner
from ebench.store import Folder

STARTER = domain_source("starter").read_text(encoding="utf-8")
STAGES = [asset.key.to_user_string() for asset in BUILD_ASSETS]


class Project:
    def __init__(self, root, instance, tasks=2):
        self.yaml, self.config = root / "shop.yaml", root / "benchmark.yaml"
        self.yaml.write_text(STARTER, encoding="utf-8")
        self.config.write_text(f"domains: [shop.yaml]\ntasks: {tasks}\n")
        self.folder = Folder(root / "out")
        self.instance = instance
        self.definitions = assemble(str(self.folder.root), str(self.config))

    def edit(self, old, new):
        text = self.yaml.read_text(encoding="utf-8")
        assert old in text
        self.yaml.write_text(text.replace(old, new, 1), encoding="utf-8")

    def register(self, **flags):
        config = load_config(self.config)
        for spec in specs_for(self.folder, config.with_flags(**flags), config):
            register_spec(self.folder, spec)

    def build(self):
        if not build_specs(self.folder):
            self.register()
        return Runner(self.instance, self.definitions).build("shop")

    def materialize_alone(self, name, partition="shop", run_config=None):
        """As a person does who selects one asset in the UI."""
        return dg.materialize(
            self.definitions.assets,
            selection=[name],
            resources=self.definitions.resources,
            instance=self.instance,
            partition_key=partition,
            run_config=run_config,
        )
