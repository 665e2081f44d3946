"""The gate that shows each of a task's products to be needed, in a domain that joins several."""

from collections.abc import Collection
from functools import partial

from ebench.domain.names import quoted
from ebench.grading.judging import meets
from ebench.tasks.execution import execute
from ebench.tasks.gates.evidence import Evidence


def every_product_counts(evidence: Evidence, *, may_look_in_vain: bool = False) -> str | None:
    """Notes the products that the task counts: those whose tools its witness calls, and that it cannot do without."""
    domain = evidence.domain
    called = {domain.tools[step.tool].product for step in evidence.witness.steps}
    changed = {domain.tables[change.table].product for change in evidence.expected}
    for product in domain.products:
        if product in changed or (product in called and _decides(evidence, product)):
            evidence.products.append(product)
        elif product in called and not may_look_in_vain:
            return (
                f"nothing changes for a solver who leaves out {product}, though the witness calls its tools"
            )
    return None


def _decides(evidence: Evidence, product: str) -> bool:
    """Whether the oracle fails once it sees none of the product's rows."""
    tables = [name for name, table in evidence.domain.tables.items() if table.product == product]
    run = execute(evidence.environment, evidence.candidate, "oracle", "", seeing=partial(_without, tables))
    return bool(run.error) or not meets(evidence.domain, evidence.criteria, run.activity, run.sql)


def _without(tables: Collection[str], query: str) -> str:
    named = (quoted(table) for table in tables if table.lower() in query.lower())
    empty = ", ".join(f"{table} AS (SELECT * FROM main.{table} WHERE 0)" for table in named)
    return f"WITH {empty} SELECT * FROM ({query.strip().rstrip(';')}\n)" if empty else query
