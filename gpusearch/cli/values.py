"""Counts and durations as people type them."""

from typing import Any

import click

from gpusearch.api.values import MAX_COUNT, read_count, read_seconds


class Count(click.ParamType[int]):
    name = "N"

    def __init__(self, least: int = 1, most: int = MAX_COUNT) -> None:
        self.least, self.most = least, most

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        number = read_count(text := str(value).strip())
        if number is None or not self.least <= number <= self.most:
            limits = f"from {self.least:,} to {self.most:,}"
            self.fail(f"{text[:40]!r} is not a whole number {limits}.", param, ctx)
        return number


class Duration(click.ParamType[float]):
    name = "TIME"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        complaint = f"{str(value)[:40]!r} is not a length of time such as 90s, 5m or 2h."
        return read_seconds(str(value)) or self.fail(complaint, param, ctx)
