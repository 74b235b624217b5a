"""Defaults and limits that `--help` quotes, apart from code that is slow to import."""

DEFAULT_RESTARTS = 10**6
DEFAULT_WALKS = 100
DEFAULT_ATTEMPTS = 64  # for each cell of a sweep
MAX_ATTEMPTS = 256
DEFAULT_TRACES = 32
MAX_TRACES = 1000
