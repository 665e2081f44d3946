"""The tasks of calibrations: each level's stream, put before the gates only as far as it is needed."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, islice
from pathlib import Path

from ebench.authoring.roles import Roles
from ebench.building.code import code_version
from ebench.building.draws import Draws, Places
from ebench.building.identity import environment_fingerprint
from ebench.building.locks import domain_lock
from ebench.building.mix import ALL, Mix, Share, mix_of
from ebench.building.outcomes import Failure, Findings
from ebench.building.publishing import write_build
from ebench.building.specs import BuildSpec, build_specs, register_spec, spec_of, specs_for
from ebench.building.stages import PendingBuild
from ebench.building.validation import unsolvable
from ebench.checking import checked_document
from ebench.compute.mapping import Mapper
from ebench.config import Config
from ebench.configs import domain_source
from ebench.domain import Domain
from ebench.environment import Environment
from ebench.errors import InputError
from ebench.store.builds import DATABASE
from ebench.store.damage import Damaged
from ebench.store.files import digest
from ebench.store.folder import Folder
from ebench.store.pools import Batch, Pool, pool_path
from ebench.tasks import Judgement, Task
from ebench.tasks.composer.stream import MAX_FRUITLESS
from ebench.tasks.gates.stream import Gates, validate, with_partners
from ebench.tasks.kinds.registry import KINDS
from ebench.tasks.kinds.stream import draw_at
from ebench.tasks.levels import TOP_LEVEL, levels_in
from ebench.tasks.task import QUESTION

_SAMPLE_DRAWS = 5

TaskCheck = Callable[[Sequence[Share], Sequence[Task]], Findings]


@dataclass(frozen=True)
class Recipe:
    """What a domain's pools and target sets are made from. The domain's own build has no part in it."""

    folder: Folder
    spec: BuildSpec
    domain: Domain
    asked: range
    mix: Mix

    @classmethod
    def read(cls, folder: Folder, name: str, config: Config) -> "Recipe":
        known = spec_of(folder, name)
        if known.kind == QUESTION:
            raise InputError(f"{name} has no levels.\nCalibrate its domain, with the kind `question`.")
        source = known.path(folder)
        own = config.model_copy(update={"domains": (str(source),), "questions": 0})
        [spec], domain = specs_for(folder, own, config), checked_document(source)[0]
        if spec.name != name:
            raise InputError(f'{source} is no longer named "{name}".\nCalibrate "{spec.name}" instead.')
        asked = levels_in(config.levels or f"1-{TOP_LEVEL}")
        mix = mix_of(domain, config.kinds or [ALL], asked[:1], 2 * len(KINDS), trying=True)
        # The other roles write or sift tasks, and would change what a level is.
        spec = spec.model_copy(update={"roles": Roles(filler=spec.roles.filler)})
        return cls(folder, spec, domain, asked, mix)

    def levels(self, kind: str) -> range:
        return range(self.asked.start, min(self.asked.stop, KINDS[kind].top_level(self.domain) + 1))

    def pending(self, shares: Sequence[Share], spared: Sequence[str] = ()) -> PendingBuild:
        exact = {"shares": tuple(shares), "tasks": sum(share.count for share in shares)}
        spec = self.spec.model_copy(update=exact | {"spared": tuple(sorted(spared))})
        return PendingBuild(self.folder, spec, self.domain)

    @cached_property
    def bases(self) -> dict[str, PendingBuild]:
        """By kind. Each has only its own tools, so that its level does not depend on which others are asked for."""
        return {share.kind: self.pending([Share(share.kind, 1)]) for share in self.mix.shares}


def make_known(folder: Folder, config: Config, unflagged: Config) -> list[str]:
    """The names of the config's domains, as partitions. One that is known keeps what was asked of its build."""
    for entry in config.domains:
        checked_document(domain_source(entry))
    plain = unflagged.model_copy(update={"domains": config.domains, "questions": 0})
    specs = specs_for(folder, plain, unflagged)
    for spec in specs:
        known = build_specs(folder).get(spec.name)
        if not known or known.source != spec.source:
            register_spec(folder, (known or spec).model_copy(update={"source": spec.source}))
    return [spec.name for spec in specs]


def stored_pool(base: PendingBuild) -> Pool | None:
    """None if it is missing or damaged. Either way it can be made again, with the same tasks."""
    with suppress(Damaged):
        if (pool := Pool(pool_path(base.folder, _id(base)))).intact:
            return pool
    return None


def new_pool(base: PendingBuild) -> Pool:
    """From a database that has passed its checks."""
    environment = Environment(base.domain, base.passed("database") / DATABASE)
    # Trials are kept by fingerprint. So they outlive an upgrade that draws the same tasks, and no score counts them.
    fingerprint = digest(environment_fingerprint(environment), "pool", base.mix.kinds)
    path = pool_path(base.folder, _id(base))
    with domain_lock(base.folder, base.spec.name):
        if not stored_pool(base):
            shutil.rmtree(path, ignore_errors=True)
            write_build(base, path, environment, fingerprint)
    return Pool(path)


def _id(base: PendingBuild) -> str:
    return digest(base.fingerprints["validated_tasks"], code_version(__name__))[:12]


def grow(
    base: PendingBuild, pool: Pool, level: int, wanted: int, mapper: Callable[[], Mapper], expect: TaskCheck
) -> list[Failure]:
    """Until the level has so many tasks or pairs, or can have no more. Any that fail a check are not kept."""
    with domain_lock(base.folder, pool.name):
        pool.refresh()
        if (lacking := wanted - len(pool.groups(level))) <= 0 or pool.end(level):
            return []
        share = Share(pool.kinds[0], level)
        batch, judgements = _judged(pool, share, lacking, f"{base.spec.draw_seed}:pool", mapper)
        if tasks := [judgement.task for judgement in judgements if judgement.task]:
            checked = expect([Share(share.kind, level, len(tasks))], tasks).values()
            if failures := [*unsolvable(pool.environment, tasks), *chain.from_iterable(checked)]:
                return failures
        pool.add(batch, judgements)
    return []


def sample_task(pool: Pool, level: int) -> Task | None:
    """One of the level's, or else one from a few draws, which is not kept. Showing that there is none takes long."""
    return pool.task(groups[0][0]) if (groups := pool.groups(level)) else _drawn(pool.path, level)


@lru_cache(maxsize=64)
def _drawn(path: Path, level: int) -> Task | None:
    pool = Pool(path)
    draws = (
        draw_at(pool.kinds[0], level, "sample", pool.environment, index) for index in range(_SAMPLE_DRAWS)
    )
    judgements = validate(pool.environment, chain.from_iterable(draws), 1)
    return next((judgement.task for judgement in judgements if judgement.task), None)


def _judged(
    pool: Pool, share: Share, count: int, seed: str, mapper: Callable[[], Mapper]
) -> tuple[Batch, list[Judgement]]:
    assert share.level
    earlier = pool.batches(share.level)
    draws, gates = Draws(pool.environment, seed, mapper), Gates(pool.environment)
    draws.skip(Places(draws={str(share): earlier[-1].draws if earlier else 0}), ())
    before = {diff: task for batch in earlier for diff, task in batch.diffs.items()}
    gates.accepted = dict(before)
    judgements: list[Judgement] = []
    groups: list[tuple[str, ...]] = []
    rejected, end = 0, None
    while len(groups) < count and not end:
        if not (candidates := draws.take({share: (count - len(groups)) * share.at_once})):
            end = "the domain's rows and parts allow no more"
        judged = gates.judge_all(candidates, mapper())
        for partners in with_partners(candidates):
            group = [*islice(judged, len(partners))]
            if any(each.task and each.task.id in pool.levels for each in group):
                group = [each.failing("fair", "another level has the same task") for each in group]
            judgements += group
            if ids := tuple(each.task.id for each in group if each.task):
                groups.append(ids)
            rejected = 0 if ids else rejected + 1
        if rejected >= MAX_FRUITLESS:
            end = f"the gates rejected {rejected} in a row"
    diffs = {diff: task for diff, task in gates.accepted.items() if diff not in before}
    place = draws.places.draws[str(share)]
    return Batch(level=share.level, groups=tuple(groups), draws=place, diffs=diffs, end=end), judgements
