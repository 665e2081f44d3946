"""Oracles and witnesses give Python's result, whichever interpreter runs them."""

import ast
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest

from ebench.checking import checked_domain
from ebench.environment.arguments import Refusal
from ebench.sandbox import ProgramError, run_program, subset
from ebench.sandbox.subset import for_monty
from ebench.tasks import compose
from ebench.tasks.part_code import function
from tests.conftest import DOMAINS

NOW = "2025-03-01 10:30:00"
DATA = """\
from datetime import datetime, timedelta
rows = [
    {"id": 3, "name": " Éa ", "plays": 7, "at": "2024-12-30 09:00:00"},
    {"id": 1, "name": "bo", "plays": 7, "at": "2024-02-29 23:59:00"},
    {"id": 2, "name": "Al", "plays": 0, "at": "2025-01-05"},
]
d = {"a": 2, "b": 9, "c": 9}
"""
WITHIN = [
    "any(tool(n) > 1 for n in range(9)), all(tool(n) < 2 for n in range(9)), all(x for x in [])",
    "any(14 / r['plays'] > 1 for r in rows), all(14 / r['plays'] < 1 for r in rows)",
    "'é', any(tool(b) for a in range(5) if a if a != 2 for b in range(tool(a))), any(not n for n in d)",
    "[all(any(tool(m) == n for m in range(4)) for n in range(r['id'])) for r in rows]",
    "def f(limit):\n    return not any(\n        r['id'] > limit  # why\n        for r in rows\n    )\nf(2), f(3)",
    "sorted(d, key=lambda k: tool(d[k]), reverse=True), sorted('bca'), sorted([], key=lambda k: k)",
    "max(d, key=lambda k: tool(d[k])), min(3, 1, key=lambda n: -n), max([], default=0), min(2, 1.5)",
    "min([], key=lambda n: n, default=None), max(r['at'] for r in rows), sorted([(1, 'b'), (1, 'a')])",
    "sum(tool(r['plays']) for r in rows), sum([0.5, 0.25]), '-'.join(str(r['id']) for r in rows)",
    "round(2.675, 2), round(2.5), round(1 / 3, 9), round(25, -1), -7 // 2, -7 % 3, 7.5 % 2, abs(-2), 2 * 3 - 1",
    "int('12'), int(-1.9), float('1e3'), bool([]), str(1e16), str(0.1 + 0.2), str(None), 99999999999 * 9999999999",
    "repr(sorted(rows[0].items())), f\"{rows[0]['name']!r} {d} {1.0}\", '%s=%03d'[:2] + str(True + 1)",
    "isinstance(True, int), isinstance(1, (str, float)), isinstance(d, dict), 1 == 1.0, {1: 'a', 1.0: 'b'}[1]",
    "[r['name'].strip().lower() for r in rows], 'straße'.upper(), ' a  b'.split(), 'a,b'.split(',')",
    "'abab'.replace('a', '', 1), 'ab'.startswith('a'), 'ab'.endswith(('b', 'c')), 'aa'.count('a'), len('é同')",
    "x = [1]\ny = x\ny += [2]\nx.append(3)\nx.extend((4,))\nx.pop(0), x.index(3), x[::-1], x[-2:], [*x, 0]",
    "d.setdefault('z', []).append(1)\nd.update({'a': 0})\nd.pop('b'), d.get('q'), {**d}, list(d.keys())",
    "{k: v for k, v in d.items() if v is not None}, tuple(d.values()), dict(zip(d, range(2))), d.get(1) is None",
    "[(n, k) for n, k in enumerate(d)], list(reversed(range(3))), 1 < 2 <= 2 >= 1, 0 or '' or 3, 1 and None",
    "def f():\n    ids = {r['id'] for r in rows}\n    return 1 in ids, 9 not in ids, sorted(ids)\n"
    "f(), len(set('aab')), 1 in {1, 2}",
    "x = [1]\nfor n in x:\n    if n < 4:\n        x.append(n + 1)\n        continue\n    break\nelse:\n    pass\nx",
    "n = 0\nwhile n < 3:\n    n += 1\na, (b, *c) = n, [1, 2, 3]\na if a > b else b, c",
    "def f(a, id=2, *more, **named):\n    return lambda: (a, id, more, named)\nf(1)(), f(*[1, 2, 3], **d)()",
    "[f() for f in [lambda: n for n in range(3)]]",
    "t = datetime.fromisoformat(rows[1]['at']) + timedelta(hours=1, days=-1)\n"
    "t.isoformat(' '), str(t.date()), t.weekday(), t.year, t.month, t.day, t.hour, t.minute, str(t.replace(hour=0))",
    "gap = datetime.fromisoformat(rows[2]['at']) - datetime(2025, 1, 5, 1)\n"
    "gap.days, gap.total_seconds(), str(gap), gap < timedelta(0), gap / timedelta(minutes=1), str(gap * 2)",
    "try:\n    tool(-1)\nexcept ValueError:\n    x = 'refused'\nelse:\n    x = 'taken'\ntool(n=0)\nx",
    # Calls that wait for the next trip to the host.
    "for n in range(250):\n    tool(n=n)\n7",
    "for n in [1, -1, 2]:\n    tool(n=n)\nx = 1",
    "tool(n=1)\ntool(n=-1)\n1 / 0",
    "tool(n=1)\ntool(n=2)\nrows[9]",
    "tool(n=1)\ntool(n=2)",
    "try:\n    tool(n=-1)\nexcept ValueError:\n    tool(n=5)\n0",
    "def f():\n    raise StopIteration\ntry:\n    x = [f() for _ in d]\nexcept StopIteration:\n    x = 0\nx",
    *("rows[9]", "d['z']", "1 / 0", "'a' < 1", "None + 1", "max([])", "int('x')", "nope", "tool(-1)"),
    *("for k in d:\n    d[k + k] = 1", "sorted([1, None], key=lambda n: n)", "a, b = [1]"),
]
OUTSIDE = [
    "try:\n    tool(n=-1)\nfinally:\n    tool(n=0)\n0",
    "next(tool(n) for n in range(9) if n)",
    "g = (tool(n) for n in range(3))\ntool(9)\nlist(g), list(g)",
    "any(tool(v) > 1 for k, v in d.items())",
    "x = [1]\nfor n, item in enumerate(x):\n    if n < 3:\n        x.append(n)\nx",
    "pairs = zip(d, d)\nlist(pairs), list(pairs)",
    "keys = d.keys()\nd['z'] = 1\nlist(keys)",
    "list({3, 1, 2})",
    "def f():\n    ids = {r['id'] for r in rows}\n    return [n for n in ids]\nf()",
    "class Empty:\n    def __len__(self):\n        return 0\nbool(Empty())",
    "def pages():\n    yield tool(1)\n    yield tool(2)\nnext(pages())",
    "list(map(tool, filter(None, range(3)))), max(d, key=d.get), sorted('bA', key=str.lower)",
    "del d['a']\nd",
    "import heapq\nheapq.nlargest(1, d.values())",
    "try:\n    d['z']\nexcept KeyError as error:\n    x = str(error)\nx",
    "def any(items):\n    return 'mine'\nany(n for n in d)",
    "str(timedelta(hours=1.5))",
    "def read(text):\n    return datetime.fromisoformat(text).day\ntry:\n    x = read('20250102')\nexcept ValueError:\n    x = 0\nx",
    "x = (",
]


def traced(calls):
    def tool(n):
        calls.append(n)
        if n < 0:
            raise Refusal("Not yours.")
        return n

    return tool


def run(code, **functions):
    return run_program(code, inputs={}, functions=functions, now=NOW)


def listed(value):
    """Tuples as lists, which is how CPython's values cross to the host."""
    if isinstance(value, dict):
        return {key: listed(item) for key, item in value.items()}
    return [*map(listed, value)] if isinstance(value, list | tuple) else value


@pytest.mark.parametrize("code", WITHIN + OUTSIDE)
def test_a_program_makes_pythons_calls_and_gives_pythons_result(code):
    assert (for_monty(DATA + code, ["tool"]) is not None) == (code in WITHIN)
    calls, expected_calls = [], []
    try:
        tree, names = ast.parse(DATA + code), {"tool": traced(expected_calls)}
        last = tree.body.pop().value if isinstance(tree.body[-1], ast.Expr) else ast.Constant(None)
        exec(ast.unparse(tree), names)
        expected = eval(ast.unparse(last), names)
    except Exception as error:
        kind = "ValueError" if isinstance(error, Refusal) else type(error).__name__
        with pytest.raises(ProgramError, match=f"(?m)^{kind}"):
            run(DATA + code, tool=traced(calls))
    else:
        assert repr(listed(run(DATA + code, tool=traced(calls)))) == repr(listed(expected))
    assert calls == expected_calls


def test_all_that_the_subset_lists_is_compared_with_python():
    nodes = [node for code in WITHIN for node in ast.walk(ast.parse(DATA + code))]
    used = {each for node in nodes for each in (type(node), vars(node).get("id"), vars(node).get("attr"))}
    assert (subset.SYNTAX | subset.FUNCTIONS | subset.METHODS | subset.FIELDS) - used == set()


@pytest.mark.parametrize("name", ["starter", "moba", "music", "meeting"])
def test_bundled_parts_need_no_build_of_cpython(name):
    [source] = [path for path in DOMAINS.iterdir() if path.stem == name]
    codes = [function("part", (), part.code) for part in checked_domain(source).parts.values() if part.code]
    assert codes and [code for code in codes if for_monty(code, ()) is None] == []


@pytest.mark.parametrize("kind", ["change", "question"])
def test_composed_programs_need_no_build_of_cpython(starter, kind):
    for candidate in islice(compose(starter, seed=0, kind=kind), 30):
        assert for_monty(candidate.oracle, candidate.stated) and for_monty(
            candidate.witness, candidate.stated
        )


@pytest.mark.parametrize("first", ["pass", "import math"])
class TestOnEitherInterpreter:
    def test_a_traceback_shows_the_written_lines(self, first):
        code = f"{first}\ndef a(d):\n    return any(\n        k for k in d\n    ) and d[2]\n\ndef b(\n    d,\n):\n    a(d)\nb({{1: 1}})"
        with pytest.raises(
            ProgramError, match=r"(?s)line 11\n.*line 10, in b.*line 5, in a\n +\) and d\[2\]\nKeyError: 2"
        ):
            run(code)

    def test_text_that_looks_like_code_is_left_alone(self, first):
        text = "\ndef f(d):\n    return any(k for k in d)\n"
        assert run(f"{first}\nx = '''{text}'''\nx") == text

    def test_calls_reach_the_host_in_order_with_their_arguments_as_they_were(self, first):
        noted = []
        code = "x = [1]\nnote(v=0)\nnote(v=x)\nx.append(2)\nnote(v=3)\nseen = count()\nnote(v=seen)\nx = 0"
        run(f"{first}\n{code}", note=lambda v: noted.append(v), count=lambda: len(noted))
        assert noted == [0, [1], 3, 3]

    def test_a_bug_in_a_host_function_is_not_blamed_on_the_program(self, first):
        with pytest.raises(ZeroDivisionError):
            run(f"{first}\ntry:\n    broken()\nexcept ValueError:\n    pass", broken=lambda: 1 / 0)

    def test_programs_on_many_threads_read_their_own_inputs_and_share_nothing(self, first):
        def double(n):
            return run_program(
                f"{first}\nsecret = add(n, n)\nsecret",
                inputs={"n": n},
                functions={"add": lambda a, b: a + b},
                now=NOW,
            )

        with ThreadPoolExecutor(16) as threads:
            assert list(threads.map(double, range(50))) == list(range(0, 100, 2))
        with pytest.raises(ProgramError, match="NameError"):
            run(f"{first}\nsecret")
