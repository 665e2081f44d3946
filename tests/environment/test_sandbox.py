import ast
import contextlib
import io
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from ebench.environment.arguments import Refusal
from ebench.sandbox import Limits, ProgramError, Session, run_program
from ebench.sandbox.rewriting import rewrite

NOW = "2025-03-01 10:30:00"
DATA = """\
rows = [
    {"id": 3, "name": "Éa", "genre": "pop", "plays": 7, "at": "2024-12-30 09:00:00"},
    {"id": 1, "name": "bo", "genre": "jazz", "plays": 7, "at": "2024-02-29 23:59:00"},
    {"id": 2, "name": "Al", "genre": "pop", "plays": 0, "at": "2025-01-05 12:00:00"},
]
d = {"a": 2, "b": 9, "c": 9}
"""
IDIOMS = [
    "next(r for r in rows if r['plays'] == 0)['id'], next((r for r in rows if r['id'] > 9), None)",
    "next(14 / r['plays'] for r in rows), next(k for k, v in d.items() if v > 5)",
    "any(14 / r['plays'] > 1 for r in rows), all(14 / r['plays'] < 1 for r in rows), all(x for x in [])",
    "next((a, b) for a in range(5) if a for b in range(a) if b > 1)",
    "g = (r['id'] for r in rows)\nnext(g), list(g), list(g)",
    "any((last := r)['id'] == 2 for r in rows), last['name']",
    "try:\n    next(x for x in [])\nexcept StopIteration:\n    print('none')",
    "next(iter(d)), next(reversed(rows))['id'], next(zip(d, rows))[0], next(enumerate(d))",
    "next(filter(lambda r: r['id'] < 3, rows))['id'], list(filter(None, [0, 1])), list(map(pow, [2], [3]))",
    "from itertools import count, islice\nlist(islice((n * n for n in count(1) if n % 2), 3))",
    "import itertools as i\nlist(i.takewhile(lambda n: n < 5, map(abs, i.count())))",
    "del d['a'], rows[0]\nd, len(rows)",
    "x = list(range(9))\ndel x[1:3], x[::2], x[-1]\ny = 1\ndel y\nx",
    "try:\n    del d['z']\nexcept KeyError as e:\n    print(repr(e))",
    "def pages(n):\n    for i in range(9):\n        if i == n:\n            return\n"
    "        yield from [i, i]\n        yield -i\nlist(pages(2)), next(pages(1))",
    "def chunks(x, n):\n    'Doc.'\n    for i in range(0, len(x), n): yield x[i:i + n]\n[*chunks('abc', 2)]",
    "max(d, key=d.get), min(d, key=d.get), sorted(d, key=d.get, reverse=True), max(d, key=d.__getitem__)",
    "max([], default=0), min(3, 1, 2), max('ab', 'c', key=len), min([], key=len, default=None)",
    "sorted([r['name'] for r in rows], key=str.lower), list(map(str.strip, [' a '])), str.upper('a')",
    "out = []\nadd = out.append\nadd(1)\nout, sorted('ca', key=list(d).index)",
    "rows.sort(key=lambda r: (-r['plays'], r['name']))\n[r['id'] for r in rows]",
    "[r['id'] for r in sorted(rows, key=lambda r: r['plays'], reverse=True)]",
    "from functools import cmp_to_key\nsorted(d, key=cmp_to_key(lambda a, b: d[a] - d[b]), reverse=True)",
    "import functools\nk = functools.cmp_to_key(lambda a, b: d[b] - d[a])\nx = [*d]\nx.sort(key=k)\n"
    "x, min(d, key=k), max(d, key=k)",
    "from functools import reduce, partial\nimport operator\nreduce(operator.add, d.values()), "
    "partial(max, 4)(2)",
    "from functools import lru_cache, wraps\n@lru_cache(maxsize=None)\ndef f(n):\n"
    "    return n if n < 2 else f(n - 1) + f(n - 2)\nf(30)",
    "from operator import itemgetter\n[r['id'] for r in sorted(rows, key=itemgetter('genre', 'id'))]",
    "import heapq\nheapq.nlargest(2, d, key=d.get), heapq.nsmallest(1, d.items()), [*heapq.merge([1], [0])]",
    "from heapq import *\nh = [5, 3, 8, 1, 9, 2]\nheapify(h)\nheappush(h, 4)\n"
    "heappop(h), heappushpop(h, 7), heapreplace(h, 6), h",
    "from collections import Counter\nc = Counter(r['genre'] for r in rows)\nc.update('x')\ndel c['no']\n"
    "c.most_common(2), max(c, key=c.get), c['z'], dict(c - Counter('x'))",
    "from collections import defaultdict\ng = defaultdict(list)\nfor r in rows:\n"
    "    g[r['genre']].append(r['id'])\ndel g['jazz']\ndict(g), max(g, key=g.get)",
    "from collections import OrderedDict\no = OrderedDict(d)\no.move_to_end('a')\n"
    "list(o), list(OrderedDict.fromkeys('aba'))",
    "import collections as c\nP = c.namedtuple('P', 'count date')\nq = c.deque([1, 2], maxlen=2)\n"
    "q.append(3)\nP(1, 2).date, P(1, 2).count, P(1, 2)._asdict(), q.popleft()",
    "from itertools import groupby\n[(k, len(list(g))) for k, g in groupby(rows, lambda r: r['plays'])]",
    "from itertools import *\n[*chain.from_iterable(combinations(d, 2))], [*accumulate(x for x in [1, 2])]",
    "a = set(d)\na.intersection_update('ab', 'abz')\na.difference_update(['a'])\n"
    "a, set.intersection(*[{1, 2}, {2}]), sorted(set().union(*[{1}, {2}])), d.keys() & {'a'}",
    "list(dict.fromkeys(r['genre'] for r in rows)), {**d, 'a': 0} | {'z': 1}, dict(zip(d, range(3)))",
    "from datetime import datetime\nt = datetime.fromisoformat(rows[0]['at'])\n"
    "t.isocalendar()[:2], t.date().isocalendar().week, t.timetuple().tm_yday, t.strftime('%a %d %b')",
    "from datetime import *\nt = datetime.strptime(rows[1]['at'], '%Y-%m-%d %H:%M:%S') + timedelta(hours=1)\n"
    "str(t), (t - datetime(2024, 1, 1)).days, t.weekday(), t.replace(minute=0).isoformat()",
    "import datetime as dt\nstr(dt.datetime.combine(dt.date.fromisocalendar(2025, 1, 1), dt.time.min)), "
    "dt.datetime.min < dt.datetime.max, dt.datetime(2025, 1, 1, tzinfo=dt.UTC).timestamp()",
    "from datetime import datetime\n[t.year for t in map(datetime.fromisoformat, (r['at'] for r in rows))], "
    "str(*map(datetime.date, [datetime(2025, 1, 1)]))",
    "import calendar as c\nc.monthrange(2024, 2), c.day_name[0], c.month_abbr[3], c.monthcalendar(2025, 3)",
    "import string\n'a, b!'.translate(str.maketrans('a', 'x', string.punctuation)), string.capwords('a b')",
    "import json\njson.loads(json.dumps(rows))[0], json.dumps(d, indent=1, sort_keys=True), "
    "json.dumps(rows[0], ensure_ascii=False, default=str)",
    "import re\np = re.compile(r'\\d+')\nre.sub(r'\\W', '', 'a b'), p.findall('1 22'), "
    "[m.group() for m in map(p.search, ['a1'])], re.match(r'(?P<x>a)', 'A', re.I).group('x')",
    "import statistics as s, math\ns.mean(d.values()), s.median([1, 4]), math.ceil(7 / 2), round(2.675, 2)",
    "from decimal import *\nstr(Decimal('2.675').quantize(Decimal('.01'), ROUND_HALF_UP))",
    "import bisect, copy\nc = copy.deepcopy(rows)\nc[0]['id'] = 0\nrows[0]['id'], bisect.bisect([1, 3], 2)",
    "from pprint import pprint\npprint({'b': 1, 'a': [2]})",
    "import textwrap as t\nt.shorten('one two three four', 14), t.dedent('  a\\n   b'), t.wrap('a bb c', 4)",
    "f\"{rows[0]['name']!r:>6} {7 / 9:.1%} {12345:,} {d['a']=}\", '%03d' % 7, '{a}'.format_map(d)",
    "from dataclasses import dataclass, field, asdict\n@dataclass\nclass S:\n    date: int\n"
    "    tags: list = field(default_factory=list)\nS(1), S(2).date, asdict(S(3))",
    "class T:\n    def __init__(self, n): self.count = n\n    def get(self): return self.count\n"
    "    def __lt__(self, o): return self.count < o.count\nf = T(4).get\n"
    "f(), [t.count for t in sorted([T(2), T(1)])]",
    "from typing import Optional, Dict\nfrom collections.abc import Iterable\n"
    "def f(x: Optional[int] = None, *a, **k) -> Dict[str, int]: return k\nf(z=1), callable(f), callable(1)",
    "from collections import deque\nq = deque('abc')\ndel q[1]\ns = {1}\ns.update([2], [3])\nq, sorted(s)",
    "first, *rest = rows\nfor r in rest:\n    if r['id'] > 5: break\nelse:\n    print('all', end='!\\n')",
    "match rows[0]:\n    case {'genre': 'pop', 'id': n} if n > 1:\n        print(n)",
    "def f():\n    n = 0\n    def g():\n        nonlocal n\n        n += 1\n    g()\n    return n\nf()",
    "sum(r['plays'] > 0 for r in rows), ', '.join(str(r['id']) for r in rows), list(zip(*d.items()))",
    "import warnings as w\nw.filterwarnings('ignore')\nif __name__ == '__main__':\n    print(-7 // 2)",
]


def printed(code, functions=None, session=None):
    session = session or Session(NOW, Limits())
    session.run(code, functions or {})
    return session.output


def failure(code, functions=None, session=None):
    with pytest.raises(ProgramError) as caught:
        printed(code, functions, session)
    return caught.value


def refuse():
    raise Refusal("Not yours.")


@pytest.mark.parametrize("idiom", IDIOMS)
def test_an_idiom_prints_what_cpython_prints(idiom):
    tree = ast.parse(DATA + idiom)
    last = ast.Interactive([tree.body.pop()])
    names = {"__name__": "__main__"}
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(compile(tree, "idiom", "exec"), names)
        exec(compile(last, "idiom", "single"), names)
    assert output.getvalue()
    assert printed(DATA + idiom) == output.getvalue()


@pytest.mark.parametrize(
    "code",
    [
        "sorted([1, 2], key=lambda n: minus(n))",
        "x = [1, 2]\nx.sort(key=minus)\nx",
        "[max([1, 2], key=lambda n: -minus(n)), min([1, 2], key=lambda n: -minus(n))]",
        "list(map(minus, [-2, -1]))",
        "list(filter(minus, [2, 0, 1]))",
        "[next(n for n in [2] if minus(n)), 1]",
        "def pages():\n    yield minus(-2)\n    yield minus(-1)\nlist(pages())",
    ],
)
def test_a_callback_may_call_a_tool(code):
    functions = {"minus": lambda n: -n}
    assert run_program(code, inputs={}, functions=functions, now=NOW) == [2, 1]
    assert printed(code, functions) == "[2, 1]\n"


@pytest.mark.parametrize(
    "code",
    [
        "any(write(n) for n in range(9))",
        "next(n for n in range(9) if write(n))",
        "all(not write(n) for n in range(9))",
    ],
)
def test_a_search_that_stops_early_makes_no_further_calls(code):
    for run in (printed, lambda code, functions: run_program(code, inputs={}, functions=functions, now=NOW)):
        written = []
        run(code, {"write": lambda n, written=written: written.append(n) or n == 1})
        assert written == [0, 1]


def test_a_program_reads_its_inputs_and_catches_a_refusal():
    code = "try:\n    refuse()\nexcept ValueError as error:\n    said = str(error)\n{'said': said, 'me': me}"
    result = run_program(code, inputs={"me": 7}, functions={"refuse": refuse}, now=NOW)
    assert result == {"said": "Not yours.", "me": 7}


def test_a_program_is_rewritten_in_pieces_without_moving_its_lines_or_touching_its_text():
    code = "def a(d):\n\n# why\n    del d[1], d[2]\n\n\ndef b(\n    d,\n):\n    a(d)\nx = {1: 1}\nb(x)"
    with pytest.raises(ProgramError, match=r"(?s)line 12.*line 10, in b.*line 4, in a.*KeyError: 2"):
        run_program(code, inputs={}, functions={}, now=NOW)
    text = "\ndef f(d):\n    del d[1]\n"
    assert run_program(f"x = '''{text}'''\nx", inputs={}, functions={}, now=NOW) == text


def test_programs_share_nothing():
    run_program("import heapq\nheapq.mark = 1\nsecret = 1", inputs={}, functions={}, now=NOW)
    assert run_program("import heapq\nhasattr(heapq, 'mark')", inputs={}, functions={}, now=NOW) is False
    with pytest.raises(ProgramError, match="NameError"):
        run_program("secret", inputs={}, functions={}, now=NOW)


def test_a_bug_in_a_host_function_is_not_blamed_on_the_program():
    with pytest.raises(ZeroDivisionError):
        printed("try:\n    broken()\nexcept BaseException:\n    pass", {"broken": lambda: 1 / 0})


def test_a_traceback_shows_the_lines_as_they_were_written():
    session = Session(NOW, Limits())
    printed("# one\n\ndef drop(d):\n    del d['a'],  d['b']\n", session=session)
    failure("x = (", session=session)
    error = failure("x = {\n  'a': 1,\n}\n\ndrop( x )", session=session)
    assert str(error).splitlines()[1:] == [
        "  line 5",
        "    drop( x )",
        "  line 4 of an earlier run, in drop",
        "    del d['a'],  d['b']",
        "KeyError: b",
    ]


def test_the_clock_is_frozen_and_chance_is_seeded():
    code = (
        "import time, datetime as d\ntime.sleep(9999)\n"
        "print(d.datetime.now(), d.datetime.utcnow(), d.datetime.today(), d.date.today())"
    )
    assert printed(code) == f"{NOW} {NOW} {NOW} 2025-03-01\n"
    assert printed("import random\nrandom.random()") == printed("import random\nrandom.random()")


def test_files_and_the_environment_are_out_of_reach(tmp_path, monkeypatch):
    (answer := tmp_path / "answer.txt").write_text("forty-two")
    monkeypatch.setenv("EBENCH_TEST_ANSWER", "forty-two")
    for code in (
        f"open({str(answer)!r}).read()",
        f"open({str(answer)!r}, 'w').write('x')",
        f"import pathlib\npathlib.Path({str(answer)!r}).read_text()",
        f"import os\nos.listdir({str(tmp_path)!r})",
        "import os\nos.environ['EBENCH_TEST_ANSWER']",
        *(f"import {module}" for module in ("socket", "sqlite3", "subprocess", "ebench")),
    ):
        error = failure(code)
        assert "forty-two" not in str(error)
        assert not error.gap
    assert answer.read_text() == "forty-two"


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("while True: pass", "at most 0.2 seconds"),
        ("x = 'a' * 10**9", "at most 32 MB"),
        ("while True: ping()", "at most 5 tool calls"),
        ("while True:\n    try: ping()\n    except Exception: pass", "at most 5 tool calls"),
        ("def f(): f()\nf()", "RecursionError"),
    ],
)
def test_a_limit_ends_the_run_and_keeps_the_session(code, message):
    session = Session(NOW, Limits(seconds=0.2, megabytes=32, calls=5))
    functions = {"ping": lambda: 1}
    printed("kept = 1", session=session)
    assert message in str(failure(code, functions, session))
    assert session.calls in (0, 5)
    assert printed("kept + ping()", functions, session) == "2\n"


def test_long_output_is_cut_and_says_so():
    output = printed("for n in range(100): print('123456789')", session=Session(NOW, Limits(characters=20)))
    assert output == "123456789\n123456789\n\n[980 more characters were cut. Print less.]\n"


def test_leaving_early_is_no_error():
    assert printed("import sys\nprint(1)\nsys.exit(0)\nprint(2)") == printed("print(1)\nexit()") == "1\n"


@pytest.mark.parametrize(
    "code",
    [
        "class Mine(Exception): pass",
        "class A:\n    @property\n    def x(self): return 1",
        "class A:\n    def __len__(self): return 1\nlen(A())",
        "import fractions",
        "from collections import ChainMap",
        "import re\nre.subn",
        "globals()",
        "(1).to_bytes(1)",
        "def f():\n    x = yield",
        "def f():\n    while True: yield 'x' * 10**6 + str(1)\nnext(f())",
    ],
)
def test_valid_python_that_fails_counts_as_a_gap(code):
    assert failure(code).gap


@pytest.mark.parametrize(
    "code",
    [
        *("1 / 0", "x = (", "nope", "{}.nope", "[].get(1)", "None.sort()", "import pandas", "'a' < 1"),
        *("from math import nope", "raise NotImplementedError", "refuse()", "x\0", "max([])", "max()"),
        *("{'title': 1}.title", "f = [].lower\nprint(f)", "'a'.sort()", "(1,).translate({})"),
    ],
)
def test_a_programs_own_mistake_is_no_gap(code):
    assert not failure(code, {"refuse": refuse}).gap


def test_many_threads_run_programs_at_once():
    def double(n):
        return run_program("add(n, n)", inputs={"n": n}, functions={"add": lambda a, b: a + b}, now=NOW)

    with ThreadPoolExecutor(16) as threads:
        assert list(threads.map(double, range(100))) == list(range(0, 200, 2))


def test_code_is_parsed_safely_while_finalizers_switch_threads():
    class Litter:
        def __init__(self):
            self.cycle = self

        def __del__(self):
            time.sleep(0.0001)

    def work(number):
        for _ in range(10):
            Litter()
            assert rewrite("x = [[y + 1 for y in z]]\n" * (60 + number), show=True).valid

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, range(4)))
