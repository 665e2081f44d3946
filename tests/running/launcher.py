"""Forks one `ebench` command for each line of input, from an interpreter that has imported all and run nothing.

It prints each child's id, then its exit code.
"""

import importlib
import json
import os
import sys

from ebench.cli import main

for module in ("litellm", "great_expectations.expectations", "ebench.pipelines.runner", "ebench.cli.session"):
    importlib.import_module(module)

for line in sys.stdin:
    if not (child := os.fork()):
        os.setsid()
        os.dup2(2, 1)
        main(json.loads(line))
    print(child, flush=True)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
