"""Recurring call sequences: mined from passed trials, written as Python, and offered as tools."""
