"""Defaults and limits that `--help` quotes, apart from code that is slow to import."""

DEFAULT_RESTARTS = 10**6
DEFAULT_TRACES = 32
MAX_TRACES = 1000
