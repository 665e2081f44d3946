"""Which modules of the standard library the guest has."""

COMMON = (
    *("bisect", "calendar", "collections", "copy", "csv", "dataclasses", "datetime", "decimal", "difflib"),
    *("enum", "fractions", "functools", "graphlib", "hashlib", "heapq", "io", "itertools", "json", "math"),
    *("operator", "pprint", "random", "re", "statistics", "string", "textwrap", "time", "typing"),
    *("unicodedata", "zoneinfo"),
)
# These need a network, a database, a process, a thread or a screen.
WITHHELD = frozenset(
    {
        *("antigravity", "asyncio", "bz2", "concurrent", "ctypes", "curses", "dbm", "ensurepip", "ftplib"),
        *("http", "idlelib", "imaplib", "lzma", "multiprocessing", "poplib", "pydoc_data", "smtplib"),
        *("socket", "_socket", "socketserver", "sqlite3", "_sqlite3", "ssl", "subprocess", "tkinter"),
        *("turtle", "turtledemo", "venv", "webbrowser", "wsgiref", "xmlrpc"),
    }
)
AVAILABLE = (
    "There are no packages, files, network, threads or SQL. The rest of the standard library is there, "
    f"such as {', '.join(COMMON)}."
)
