"""Boards as nested lists, from JSON, Python or NumPy, rewritten with a line for each row."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from gpusearch.errors import InputError
from gpusearch.formats.marks import EMPTY_MARK, WORDS

MAX_DEPTH = 32
MAX_ITEMS = 1_000  # in a list that holds no lists
Line = tuple[int, str]

_QUOTED = r""""(?:[^"\\]|\\.)*+"?|'[^']{0,200}'"""
_TOKEN = re.compile(rf"""{_QUOTED}|[][{{}}:]|[^][{{}}:,\s"]+""")
# A list of lists, or at the start of a line a list of rows in quotes or a JSON object.
_OPENING = re.compile(
    r"""\[\s*+\[|^\s*+(?:\[\s*+(?:\{|["'][^"']{2,99}["']\s*,)|\{\s*+["'])|(?:^\s*+[\[{]|=\s*+\[)\s*+$"""
)
_PUNCTUATION = re.compile(r"""[][{}:,"']|^\s*(?:# |//)""")
_COMMENT = re.compile(r"(?<!\S)(?:#|//)")
_BOARD_KEY = re.compile(r"board|grid|cells|rows|position|state", re.IGNORECASE)
_NUMBER = re.compile(r"-?\d+\.?\d*(e[-+]?\d+)?")


@dataclass
class _Bracket:
    """One that is open."""

    line: int
    is_list: bool
    may_be_board: bool  # in an object, only a key such as "board" has one
    items: list[str] = field(default_factory=list)  # an object keeps only its last key
    has_rows: bool = False


def unwrapped(lines: Iterable[Line]) -> Iterator[Line]:
    """The same lines, but for those that hold an array. A blank line follows each of its boards."""
    stack: list[_Bracket] = []
    for number, text in lines:
        if _was_stray(stack, text):
            stack.clear()
        if not (stack or _opens(text)):
            yield number, text
            continue
        for match in _TOKEN.finditer(text):
            yield from _take(match[0], number, stack)
    if stack:
        raise InputError(
            f"The bracket on line {stack[0].line} is never closed. Is the end missing?"
        )


def _opens(text: str) -> bool:
    opening = ("[" in text or "{" in text) and _OPENING.search(text)
    return bool(opening and not _COMMENT.search(text[: opening.start()]))


def _was_stray(stack: list[_Bracket], text: str) -> bool:
    """Whether a lone bracket is followed by a plain row, and so began no array."""
    lone = len(stack) == 1 and not (stack[0].items or stack[0].has_rows)
    return lone and bool(text.strip()) and not _PUNCTUATION.search(text)


def _take(token: str, number: int, stack: list[_Bracket]) -> Iterator[Line]:
    if token in ("[", "{"):
        if not stack:
            yield number, ""
        stack.append(_Bracket(number, token == "[", token == "{" or _holds_board(stack)))
        if len(stack) > MAX_DEPTH:
            raise InputError(f"Line {number} is more than {MAX_DEPTH} brackets deep.")
    elif not stack:  # as in array( and dtype=int8)
        return
    elif token in ("]", "}"):
        yield from _closed(stack.pop(), stack[-1] if stack else None)
    elif not stack[-1].is_list:
        if r"\n" in token and _holds_board(stack):  # a whole text board in one string
            yield from ((number, row) for row in [*token.strip("\"'").split(r"\n"), ""])
        stack[-1].items = stack[-1].items if token == ":" else [token]
    elif stack[-1].may_be_board:
        if token == "...":
            raise InputError(
                f"Line {number} has ... where NumPy left squares out. Print one board at a time."
            )
        stack[-1].items.append(token)
        if len(stack[-1].items) > MAX_ITEMS:
            raise InputError(
                f"Line {number} has a list of over {MAX_ITEMS:,} items. Give a list for each row."
            )


def _holds_board(stack: list[_Bracket]) -> bool:
    """Whether a value that begins now may be, or hold, a board."""
    if not stack:
        return True
    if stack[-1].is_list:
        return stack[-1].may_be_board
    return any(map(_BOARD_KEY.search, stack[-1].items))


def _closed(bracket: _Bracket, parent: _Bracket | None) -> Iterator[Line]:
    if bracket.has_rows:
        yield bracket.line, ""
    elif bracket.is_list and bracket.items:
        items = [item.strip("\"'").strip() for item in bracket.items]
        cells = [WORDS.get(item.lower(), item or EMPTY_MARK) for item in items]
        is_number = [bool(_NUMBER.fullmatch(item)) for item in bracket.items]
        if all(len(c) > 1 and c != "-1" and not n for c, n in zip(cells, is_number, strict=True)):
            yield from ((bracket.line, row) for row in [*items, ""])  # each string is a whole row
            return
        yield bracket.line, ",".join(cells)
        if parent and parent.is_list:
            parent.has_rows = True
        else:
            yield bracket.line, ""
