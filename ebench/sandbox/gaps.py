"""Tells the sandbox's failures from the program's."""

import builtins
import collections
import datetime
import re
import sys
from importlib import import_module

from ebench.sandbox.rewriting import Source

# Refusing these is the sandbox's purpose, so their absence is no gap.
_WITHHELD = re.compile(
    r"_.*|os|ctypes|dbm|ftplib|glob|http|importlib|inspect|multiprocessing|pickle|shutil|signal|socket|sqlite3"
    r"|ssl|subprocess|tempfile|threading|urllib|input|breakpoint"
)
_COMPARED = re.compile(
    r"bisect|calendar|collections|copy|csv|dataclasses|datetime|decimal|functools|heapq|itertools|json|math"
    r"|operator|pprint|random|re|statistics|string|sys|textwrap|time|traceback|typing|warnings"
)
_TYPES: tuple[type, ...] = (
    *(str, bytes, int, float, list, tuple, dict, set, frozenset, range, type, re.Pattern, re.Match),
    *(datetime.date, datetime.datetime, datetime.time, datetime.timedelta),
    *(collections.Counter, collections.defaultdict, collections.deque),
)
_ADMISSION = re.compile(
    r"(NotImplementedError|TypeError|SyntaxError|ValueError|re\.\w+): "
    r".*(\b[Mm]onty\b|not yet|cannot suspend|not supported in this)"
)


def is_gap(error: str, source: Source) -> bool:
    """Whether CPython would have got past this error. It is judged by its message, so it can miss some."""
    if _ADMISSION.match(error):
        return True
    if error.startswith("SyntaxError"):
        return source.valid
    if error.startswith(("TimeoutError", "MemoryError")):
        return source.eager
    if found := re.match(r"ModuleNotFoundError: No module named '(\w+)", error):
        return found[1] in sys.stdlib_module_names and not _WITHHELD.fullmatch(found[1])
    if found := re.match(r"NameError: name '(\w+)'", error):
        return hasattr(builtins, found[1]) and not _WITHHELD.fullmatch(found[1])
    if found := re.match(r"ImportError: cannot import name '(\w+)' from '(\w+)'", error):
        return _module_has(found[2], found[1])
    if found := re.match(r"AttributeError: module '(\w+)' has no attribute '(\w+)'", error):
        return _module_has(found[1], found[2])
    if found := re.match(r"AttributeError: (?:type object )?'(?:\w+\.)?(\w+)'.* attribute '(\w+)'", error):
        return any(kind.__name__ == found[1] and hasattr(kind, found[2]) for kind in _TYPES)
    # Monty does not call these special methods of a class.
    if re.match(r"TypeError: .*(not supported between|unsupported operand|has no len)", error):
        return bool(re.search(r"def __(lt|le|gt|ge|len|add|sub|mul)__|order=True", source.written))
    return False


def _module_has(module: str, name: str) -> bool:
    # The message may be the program's own words, so it never chooses freely what the host imports.
    return bool(_COMPARED.fullmatch(module)) and hasattr(import_module(module), name)
