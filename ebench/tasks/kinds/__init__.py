"""The kinds of task. Each has a module or folder here, and a line in `registry`."""
