"""Results go to standard output and all else to standard error, so that --json stays clean."""

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import click

from gpusearch.notices import LOGGER

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def say(message: str) -> None:
    """Tell the user something that is not the result."""
    click.echo(message, err=True)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


@contextmanager
def saying_notices() -> Iterator[None]:
    LOGGER.addHandler(handler := _Notices(logging.WARNING))
    try:
        yield
    finally:
        LOGGER.removeHandler(handler)


def print_json(result: Mapping[str, Any]) -> None:
    click.echo(json.dumps(result, allow_nan=False))
