"""Counts and durations as people type them."""

import re
from decimal import Decimal, InvalidOperation
from typing import Any

import click

_SECONDS = {"ms": 0.001, "": 1, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}


class Count(click.ParamType[int]):
    """A whole number, as in 1000000, 1e6, 1_000_000 or 1,000,000."""

    name = "N"

    def __init__(self, least: int = 1, most: int = 10**18) -> None:
        self.least, self.most = least, most

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        text = str(value).strip()
        if re.fullmatch(r"\d{1,3}(,\d{3})+", text):
            text = text.replace(",", "")
        try:
            number = Decimal(text)
            if self.least <= number <= self.most and number == number.to_integral_value():
                return int(number)
        except InvalidOperation:
            pass
        self.fail(
            f"{text[:40]!r} is not a whole number from {self.least:,} to {self.most:,}.", param, ctx
        )


class Duration(click.ParamType[float]):
    """Seconds, from 90, 90s, 1.5m, 2h, 1d or 1h30m."""

    name = "TIME"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        text = str(value).lower().replace(" ", "")
        part = r"(\d{1,12}(?:\.\d*)?(?:e\d)?|\.\d+)(ms|sec|min|[smhd]|$)"
        if re.fullmatch(f"(?:{part})+", text):
            seconds = sum(float(amount) * _SECONDS[unit] for amount, unit in re.findall(part, text))
            if seconds > 0:
                return seconds
        self.fail(f"{str(value)[:40]!r} is not a length of time such as 90s, 5m or 2h.", param, ctx)
