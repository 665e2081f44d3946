"""Writing a narrowed set into its binding: the programs' lines, and the request's sentences."""

import re
from collections.abc import Sequence

from ebench.domain.parts import Want
from ebench.tasks.composer import wording
from ebench.tasks.composer.bindings import Binding, Composition, Scope, Use
from ebench.tasks.composer.narrowing import Narrowing
from ebench.tasks.part_code import calls_for_each_row, fields_read
from ebench.tasks.task import Switch


def cost(composition: Composition, binding: Binding, use: Use, rows: int, shown: set[str]) -> int:
    """About how many calls a part takes on this many rows. Adds the fields that it fetches to `shown`."""
    spec = composition.domain.tables[binding.table or ""]
    known = {*shown, spec.fields[spec.primary_key[0]]}
    fetches = use.part.kind != "source" and not known >= set(fields_read(use.part.code))
    if fetches:
        binding.tags.add("dependency")
        if getter := composition.catalog.getters.get(binding.table or ""):
            shown.update(field.name for field in getter.tool.fields)
    return 1 + rows * (fetches + calls_for_each_row(use.part.code))


def write_lines(composition: Composition, binding: Binding, want: Want, narrowing: Narrowing) -> None:
    rows, filters, orders = binding.variable, narrowing.filters, narrowing.orders
    shown = set(binding.source.part.shows)
    for place, found in enumerate(filters):
        found.on_boundary &= set(narrowing.without(found).left)
        found.apply(binding)
        binding.calls += cost(composition, binding, found.use, len(narrowing.passing(filters[:place])), shown)
    binding.shape += "".join(f" [{shape}]" for shape in sorted(found.shape for found in filters))
    binding.switches += [switch for use in narrowing.stating for switch in use.switches]
    if len(filters) > 1:
        binding.tags.add("filtering")
    if not orders:
        return
    size = composition.state("top", narrowing.size)
    binding.needs += [size] if want.set else []
    flipped = f"wrong end of {rows}"
    measures = ", ".join(f"({order.use.call(rows)}, {order.descending})" for order in orders)
    ranking = f'_top({rows}, {size.variable if want.set else 1}, slip == "{flipped}", {measures})'
    binding.lines.append(f"{rows} = {ranking}{'' if want.set else '[0]'}")
    binding.switches.append(Switch(flipped, f"ranked from the wrong end: {orders[0].use.description}"))
    binding.uses += [order.use for order in orders]
    binding.calls += sum(cost(composition, binding, o.use, len(narrowing.left), shown) for o in orders)
    binding.shape += f" {orders[0].form.key} {orders[0].use.shape}"
    binding.tags.add("aggregation")
    binding.ranked = True


def introduce(
    composition: Composition,
    binding: Binding,
    want: Want,
    scope: Scope,
    phrases: Sequence[str],
    **slots: object,
) -> None:
    """Adds a sentence about the binding, after which it goes by a short name."""
    domain, table = composition.domain, binding.table or ""
    known = {name: other.words for name, other in scope.items()}
    binding.sentences.append(wording.sentence(wording.say(composition.rng, phrases, known | slots)))
    binding.words = want.called or (
        f"that {domain.noun(table)}" if want.row else f"those {domain.plural(table)}"
    )


def _takes_clause(binding: Binding, source: str, clause: str) -> bool:
    """After "the tasks of the project X", "that are done" can only be the tasks, but "whose name is" could be either."""
    if (
        binding.is_shortlisted
        or not isinstance(binding.value, list)
        or any(bound.sentences for bound in binding.source.bound.values())
    ):
        return False
    if re.fullmatch(r"(my|the)( (?!(in|of|with|that|whose) )\w+)+", source):
        return True
    return bool(re.fullmatch(r'[\w ]+ "[^"]+"', source) and re.match(r"that (are|were|have|belong) ", clause))


def write_words(
    composition: Composition,
    binding: Binding,
    want: Want,
    scope: Scope,
    narrowing: Narrowing,
    source: str,
    *,
    inline: bool,
) -> None:
    """With `inline`, a set with one clause gets no sentence of its own."""
    orders = narrowing.orders
    join = wording.fluent_conjunction if composition.sizing else wording.conjunction
    where = join([found.words for found in narrowing.filters])
    rank, size = orders[0].words if orders else "", "one" if want.row else narrowing.size

    def add(phrases: Sequence[str], **more: object) -> None:
        slots = {"source": source, "where": where, "rank": rank, "n": size} | more
        introduce(composition, binding, want, scope, phrases, **slots)

    if want.say:
        whole = f"{source} {where}".strip()
        add(want.say, it=f"the {size} {rank} among {whole}" if rank else whole)
    elif (
        inline and len(narrowing.filters) + len(orders) == 1 and _takes_clause(binding, source, where or rank)
    ):
        rank = re.sub(r"^(?!whose )(?=.* (longest ago|most recently)$)", "that were ", rank)
        binding.words = f"{source} {where}" if where else f"the {size} of {source} {rank}"
    elif where or rank:
        add(wording.FILTERED if where else wording.RANKED)
        if where and rank:
            add(wording.THEN_RANKED)
    else:
        binding.words = source
    if len(orders) > 1:
        add(wording.TIE, ones="one" if want.row else "ones", rank=orders[1].words)
