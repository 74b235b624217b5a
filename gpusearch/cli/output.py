"""Results go to standard output and all else to standard error, so that --json stays clean."""

import json
from collections.abc import Mapping
from typing import Any

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def say(message: str) -> None:
    """Tell the user something that is not the result."""
    click.echo(message, err=True)


def print_json(result: Mapping[str, Any]) -> None:
    click.echo(json.dumps(result, allow_nan=False))
