import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime
from decimal import Decimal

import pytest

from ebench.environment.arguments import Refusal
from ebench.sandbox import Limits, ProgramError, Session
from ebench.sandbox.guest.modules import AVAILABLE, WITHHELD
from ebench.sandbox.parsing import parse

NOW = "2025-03-01 10:30:00"
TIGHT = Limits(seconds=0.3, megabytes=48, calls=5)


def printed(code, functions=None, session=None):
    session = session or Session(NOW, Limits())
    session.run(code, functions or {})
    return session.output


def failure(code, functions=None, session=None):
    with pytest.raises(ProgramError) as caught:
        printed(code, functions, session)
    return str(caught.value)


def refuse():
    raise Refusal("Not yours.")


def test_a_last_expression_is_shown_unless_it_is_none():
    assert [printed(code) for code in ("x = 'é'\nx", "None", "", "'Doc.'")] == ["'é'\n", "", "", "'Doc.'\n"]


def test_a_tool_gets_the_values_that_code_passes_and_may_refuse():
    got = []
    code = """\
import datetime as d, decimal
take(d.date(2025, 1, 2), d.datetime(2025, 1, 2, 3), decimal.Decimal('0.10'), (1, 'é'), ids={7}, n=2**70)
try:
    refuse()
except ValueError as error:
    print(error)"""
    functions = {"take": lambda *given, **named: got.append((given, named)), "refuse": refuse}
    assert printed(code, functions) == "Not yours.\n"
    given = (date(2025, 1, 2), datetime(2025, 1, 2, 3), Decimal("0.10"), [1, "é"])
    assert got == [(given, {"ids": [7], "n": 2**70})]


def test_a_bug_in_a_host_function_is_not_blamed_on_the_program():
    with pytest.raises(ZeroDivisionError):
        printed("try:\n    broken()\nexcept BaseException:\n    pass", {"broken": lambda: 1 / 0})


def test_a_traceback_shows_the_lines_as_they_were_written():
    session = Session(NOW, Limits())
    printed("# one\n\ndef drop(d):\n    del d['a'],  d['b']\n", session=session)
    failure("x = (", session=session)
    error = failure("x = {\n  'a': 1,\n}\n\ndrop( x )", session=session)
    assert error.splitlines()[1:] == [
        "  line 5",
        "    drop( x )",
        "  line 4 of an earlier run, in drop",
        "    del d['a'],  d['b']",
        "KeyError: 'b'",
    ]


def test_a_traceback_leaves_out_the_librarys_lines():
    assert failure("import statistics\nstatistics.mean([])").splitlines()[1:] == [
        "  line 2",
        "    statistics.mean([])",
        "statistics.StatisticsError: mean requires at least one data point",
    ]


def test_the_clock_is_frozen_and_chance_is_seeded():
    code = (
        "import time, datetime as d\ntime.sleep(9999)\n"
        "print(d.datetime.now(), d.datetime.utcnow(), d.datetime.today(), d.date.today())"
    )
    assert printed(code) == f"{NOW} {NOW} {NOW} 2025-03-01\n"
    assert printed("import random\nrandom.random()") == "0.8444218515250481\n"  # as after seed(0)
    assert printed("import random\nrandom.seed(1)\nrandom.random()") == "0.13436424411240122\n"


def test_a_search_that_watches_the_clock_ends():
    code = "import time\nstart = time.{0}()\nwhile time.{0}() - start < 0.05: 'x' * 10**7\nprint('done')"
    assert printed(code.format("time")) == printed(code.format("perf_counter")) == "done\n"


def test_another_process_prints_the_same():
    code = (
        "import random, time, uuid\n"
        "print(set('abcdefgh'), random.Random().random(), uuid.uuid4(), object(), time.perf_counter())"
    )
    script = f"from ebench.sandbox import *\n(s := Session({NOW!r}, Limits())).run({code!r}, {{}})\nprint(s.output, end='')"
    assert printed(code) == subprocess.check_output([sys.executable, "-c", script], text=True)


def test_hashing_does_not_depend_on_the_build():
    assert printed("hash('a'), set('abcd')") == "(-468864544, {'a', 'c', 'b', 'd'})\n"


def test_the_rest_of_the_standard_library_and_the_time_zones_are_there():
    code = """\
import datetime, html, logging, urllib.parse, xml.etree.ElementTree as xml, zoneinfo
print(html.escape('<'), urllib.parse.quote('a b'), xml.fromstring('<a b="1"/>').attrib, 'é'.encode('cp1252'))
print(datetime.datetime.now(zoneinfo.ZoneInfo('Asia/Tokyo')), 'UTC' in zoneinfo.available_timezones())"""
    assert printed(code) == "&lt; a%20b {'b': '1'} b'\\xe9'\n2025-03-01 19:30:00+09:00 True\n"


def test_any_other_import_says_what_is_available():
    session = Session(NOW, Limits())
    for module in (*WITHHELD, "pandas"):
        assert failure(f"import {module}", session=session).endswith(
            f"No module named '{module}'. {AVAILABLE}"
        )


def test_files_the_network_and_the_environment_are_out_of_reach(tmp_path, monkeypatch):
    (answer := tmp_path / "answer.txt").write_text("forty-two")
    monkeypatch.setenv("EBENCH_TEST_ANSWER", "forty-two")
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        for code in (
            f"open({str(answer)!r}).read()",
            f"open({str(answer)!r}, 'w').write('x')",
            f"import pathlib\npathlib.Path({str(answer)!r}).read_text()",
            f"import os\nos.listdir({str(tmp_path)!r})",
            "import os\nos.environ['EBENCH_TEST_ANSWER']",
            f"import socket\nsocket.create_connection({address})",
            f"import urllib.request\nurllib.request.urlopen('http://127.0.0.1:{address[1]}')",
            "import ebench.store",
        ):
            assert "forty-two" not in failure(code)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert answer.read_text() == "forty-two"


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("while True: pass", "at most 0.3 seconds"),
        ("import re\nre.match('(a*)*b', 'a' * 50)", "at most 0.3 seconds"),
        ("x = 'a' * 10**9", "at most 48 MB"),
        ("x = []\nwhile True: x.append(str(len(x)) * 200)", "at most 48 MB"),
        ("while True: ping()", "at most 5 tool calls"),
        ("while True:\n    try: ping()\n    except Exception: pass", "at most 5 tool calls"),
        ("def f(): f()\nf()", "RecursionError"),
        ("import sys\nsys.setrecursionlimit(10**6)\ndef f(): sum(f() for _ in [1])\nf()", "RecursionError"),
        ("import os\nos.write(1, b'x')", "the sandbox does not have"),
    ],
)
def test_a_limit_ends_the_run_keeps_the_variables_and_repeats_no_write(code, message):
    session, written = Session(NOW, TIGHT), []
    functions = {"ping": lambda: 1, "write": lambda n: written.append(n) or len(written)}
    printed("import random\nkept = (n for n in [write(1), random.random()])\nnext(kept)", functions, session)
    assert message in failure(f"write(2)\nprint('so far')\n{code}", functions, session)
    assert session.output == "so far\n"
    assert printed("next(kept), write(3)", functions, session) == "(0.8444218515250481, 3)\n"
    assert written == [1, 2, 3]


def test_a_cached_recursion_goes_deep_on_a_thread_with_a_small_stack():
    code = "import functools, sys\nsys.setrecursionlimit(9999)\nf = functools.cache(lambda n: n and f(n - 1) + 1)\nf(2000)"
    usual = threading.stack_size(2**19)
    try:
        with ThreadPoolExecutor(1) as thread:
            assert thread.submit(printed, code).result() == "2000\n"
    finally:
        threading.stack_size(usual)


def test_a_busy_loop_does_not_stall_other_sessions():
    looping, finished = threading.Event(), threading.Event()
    code = "start()\nwhile not finished():\n    for _ in range(10**5): pass\nprint('released')"
    with ThreadPoolExecutor(1) as thread:
        busy = thread.submit(printed, code, {"start": looping.set, "finished": finished.is_set})
        looping.wait()
        assert printed("1 + 1") == "2\n"
        finished.set()
        assert busy.result() == "released\n"


def test_ctrl_c_ends_a_run_and_is_not_the_programs_error():
    session = Session(NOW, Limits())
    printed("kept = 1", session=session)
    functions = {"press": lambda: signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)}
    with pytest.raises(KeyboardInterrupt):
        printed("for _ in range(10**5): pass\npress()\nwhile True: print()", functions, session)
    assert printed("kept", session=session) == "1\n"


def test_long_output_is_cut_and_says_so():
    output = printed("for n in range(100): print('123456789')", session=Session(NOW, Limits(characters=20)))
    assert output == "123456789\n123456789\n\n[980 more characters were cut. Print less.]\n"


def test_leaving_early_is_no_error():
    assert printed("import sys\nprint(1)\nsys.exit(0)\nprint(2)") == printed("print(1)\nexit()") == "1\n"


def test_sessions_on_many_threads_share_nothing():
    def double(n):
        code = f"import heapq\nheapq.total = getattr(heapq, 'total', 0) + same({n}) + same({n})\nheapq.total"
        return int(printed(code, {"same": lambda _: n}))

    with ThreadPoolExecutor(16) as threads:
        assert list(threads.map(double, range(64))) == list(range(0, 128, 2))


def test_code_is_parsed_safely_while_finalizers_switch_threads():
    class Litter:
        def __init__(self):
            self.cycle = self

        def __del__(self):
            time.sleep(0.0001)

    def work(number):
        for _ in range(10):
            Litter()
            assert len(parse("x = [[y + 1 for y in z]]\n" * (60 + number)).body) == 60 + number

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, range(4)))
