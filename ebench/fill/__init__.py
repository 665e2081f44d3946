"""Filling a domain's tables: parents first, with keys on, and the same rows for the same seed."""

from ebench.fill.copying import copy_rows
from ebench.fill.filling import fill
from ebench.fill.order import fill_order
from ebench.fill.problems import fill_problems

__all__ = ["copy_rows", "fill", "fill_order", "fill_problems"]
