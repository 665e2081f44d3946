"""The gates: what is proved of a candidate before it is a task."""
