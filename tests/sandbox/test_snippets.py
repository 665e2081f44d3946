"""The sandbox against the host's own Python.

The snippets are model-written, by a model that had not seen the sandbox, and are kept as it wrote them.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from ebench.sandbox import Limits, ProgramError, Session

_TEXT = "".join(
    file.read_text("utf-8") for file in sorted(Path(__file__).with_name("snippets").glob("*.txt"))
)
_PARTS = re.split(r"^# --- (\w+)\n", _TEXT, flags=re.MULTILINE)
SNIPPETS = dict(zip(_PARTS[1::2], _PARTS[2::2], strict=True))
# Python itself changed in 3.12: what an older host prints, and what every later one does.
SINCE_3_12 = {
    "ordereddict_recent": ("[('tide', 2), ('root', 1), ('ash', 1)]", "{'tide': 2, 'root': 1, 'ash': 1}"),
    "math_packing": ("0.9999999999999999", "1.0"),  # `sum` makes up for rounding
}
ON_THE_HOST = """
import contextlib, io, json, sys, types
results = {}
for name, code in json.load(sys.stdin).items():
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    error = None
    with contextlib.redirect_stdout(io.StringIO()) as output:
        try:
            exec(code, vars(main))
        except Exception as raised:
            error = type(raised).__name__
    results[name] = output.getvalue(), error
json.dump(results, sys.stdout)
"""


@pytest.fixture(scope="module")
def on_the_host():
    command = [sys.executable, "-I", "-S", "-c", ON_THE_HOST]
    return json.loads(subprocess.check_output(command, input=json.dumps(SNIPPETS), text=True))


def in_the_sandbox(code):
    session, error = Session("2025-03-01 10:30:00", Limits()), None
    try:
        session.run(f"{code}\npass", {})  # a script does not show its last expression
    except ProgramError as raised:
        error = re.search(r"^(?!Traceback)(?:\S+\.)?(\w+)", str(raised), re.MULTILINE)[1]
    return [session.output, error]


def test_there_are_enough_and_some_raise(on_the_host):
    assert len(SNIPPETS) >= 200 and any(error for _, error in on_the_host.values())


@pytest.mark.parametrize("name", SNIPPETS)
def test_a_snippet_prints_and_raises_what_it_does_on_the_host(name, on_the_host):
    output, error = on_the_host[name]
    if name in SINCE_3_12 and sys.version_info < (3, 12):
        output = output.replace(*SINCE_3_12[name])
    assert in_the_sandbox(SNIPPETS[name]) == [output, error]
