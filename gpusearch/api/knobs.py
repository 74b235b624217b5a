"""Knobs as people give them: as keywords, as a dictionary, or in a small TOML file."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import fields
from difflib import get_close_matches
from textwrap import wrap
from typing import Any

from gpusearch.api.problem import PROBLEM_KEYWORDS
from gpusearch.api.values import ArgumentError, file_path, shown, text, truth, whole
from gpusearch.errors import InputError
from gpusearch.formats.reading import STANDARD_INPUT, FileName, read_toml
from gpusearch.formats.toml_lines import Document, mistake
from gpusearch.jobs.settings import Settings
from gpusearch.notices import notify
from gpusearch.words import flag, one_line

Knobs = str | os.PathLike[str] | Mapping[str, Any] | None
KNOBS = {knob.name: knob.metadata for knob in fields(Settings)}
_FLAGS = re.compile(r"^--[\w-]+ +[\w-]", re.MULTILINE)
_THOUSANDS_OR_DECIMALS = re.compile(r"^[^#]*=\W*([1-9]\d{0,2}\.\d{3})(?!\w)")


def knob_value(name: str, value: Any) -> Any:
    if isinstance(among := KNOBS[name]["among"], range):
        return whole(name, value, among[0], among[-1])
    return truth(name, value) if among is bool and value is not None else text(name, value)


def knob_files(knobs: Knobs) -> list[FileName]:
    return [knobs] if isinstance(knobs, str | os.PathLike) else []


def laid_over(knobs: Knobs, flags: Settings) -> Settings:
    """The `flags` win. If they name a strategy, the other strategy's knobs are left out."""
    under, strategy = _read(knobs), flags.strategy or "auto"
    foreign = [n for n in under if strategy != "auto" and KNOBS[n]["only"] not in ("", strategy)]
    if foreign:
        notify(f"Ignoring {', '.join(foreign)}: --strategy {strategy} has no such knob.")
    return Settings(**{n: v for n, v in under.items() if n not in foreign} | flags.chosen())


def knobs_text(knobs: Mapping[str, Any], remarks: Iterable[str]) -> str:
    """A file that `laid_over` reads, with each knob's help beside it."""
    heading = [f"# {line}\n" for remark in remarks for line in wrap(one_line(remark), 98)]
    lines = {name: f"{name} = {json.dumps(value)}" for name, value in knobs.items()}
    width = max(map(len, lines.values()))
    body = [f"{line:{width}}  # {KNOBS[name]['help']}\n" for name, line in lines.items()]
    return "".join([*heading, "\n", *body])


def _read(knobs: Knobs) -> dict[str, Any]:
    if knobs is None:
        return {}
    if isinstance(knobs, Mapping):
        return _taken(knobs)
    if not knob_files(knobs):
        raise ArgumentError(f"knobs is a file or a dictionary, not {shown(knobs)}.")
    if knobs == "":  # an unset shell variable
        raise InputError("--knobs is empty. Name a file, or leave it out.")
    file = STANDARD_INPUT if knobs == STANDARD_INPUT else file_path("knobs", knobs)
    if not (values := read_toml(file, "knobs file", _parsed)):
        notify(f"{knobs} sets no knob, so the defaults hold.")
    return values


def _taken(given: Mapping[str, Any]) -> dict[str, Any]:
    """From knobs by name, or from all that `tune` returns."""
    values: dict[str, Any] = {}
    for typed, value in (held if isinstance(held := given.get("knobs"), dict) else given).items():
        _take(values, str(typed), value)
    return values


def _parsed(written: str) -> dict[str, Any]:
    if written.lstrip().startswith("{"):  # as `tune --json` prints
        try:
            given = json.loads(written)
        except (ValueError, RecursionError) as error:
            raise InputError(f"This is neither TOML nor JSON: {error}.") from None
        return _taken(given)
    if _FLAGS.search(written):  # as `tune` prints without -o
        raise InputError("These are flags. Type them after the command, or write name = value.")
    document, lines = Document(written), written.split("\n")
    values: dict[str, Any] = {}
    for outer, held in document.values.items():
        is_table = outer.lower() == "knobs" and isinstance(held, dict)
        entries = {(outer, name): v for name, v in held.items()} if is_table else {(outer,): held}
        for key, value in entries.items():
            line = document.line(key)
            try:
                if number := _THOUSANDS_OR_DECIMALS.match(lines[line - 1]):
                    raise InputError(f"{number[1]} may be thousands or decimals. Use no point.")
                _take(values, key[-1], value)
            except InputError as error:
                raise mistake(line, str(error)) from None
    return values


def _take(values: dict[str, Any], typed: str, value: Any) -> None:
    """A name may be spelt as its flag."""
    name = re.sub(r"[\s-]+", "_", typed.strip("- \t").lower())
    if name in PROBLEM_KEYWORDS:
        raise InputError(f"{name} is part of the problem, and no knob. Give it as {flag(name)}.")
    if name in ("seed", "time", "games", "restarts", "threads", "backend"):
        raise InputError(f"{name} is no knob. Give it as {flag(name)}.")
    if name not in KNOBS:
        near = get_close_matches(name[:40], KNOBS, 1)
        remedy = f"Did you mean {near[0]}?" if near else "`gpusearch run --help-all` lists them."
        raise InputError(f"There is no knob {typed[:40]!r}. {remedy}")
    if name in values:
        raise InputError(f"{name} is given twice.")
    among = KNOBS[name]["among"]
    if among is bool and isinstance(value, str):
        raise InputError(f"{name} is true or false, without quotes.")
    if isinstance(among, tuple) and value is not None and str(value).lower() not in among:
        raise InputError(f"{name} is one of {', '.join(among)}, not {shown(value)}.")
    values[name] = knob_value(name, value)
