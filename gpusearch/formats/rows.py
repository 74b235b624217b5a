"""The lines of a text board, one at a time: which could be rows, and what squares they hold."""

import re
import string
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from gpusearch.rules.ruleset import COLOUR_LETTERS

EMPTY_MARK = "."
HOLE_MARK = "#"
BLANK = " "  # a spreadsheet's empty cell
CROWDED = "\0"  # a cell that holds more than one character
EMPTY_MARKS = ".-_0"
COLOUR_DIGITS = "1234"
MARKS = frozenset(COLOUR_LETTERS + COLOUR_DIGITS + EMPTY_MARKS + HOLE_MARK + BLANK)

_DELIMITERS = ",;\t|"
_LOOKALIKES = {
    "B": "\N{LARGE BLUE SQUARE}",
    "Y": "\N{LARGE YELLOW SQUARE}",
    "R": "\N{LARGE RED SQUARE}",
    "G": "\N{LARGE GREEN SQUARE}",
    ".": "\N{MIDDLE DOT}\N{BULLET}\N{WHITE LARGE SQUARE}\N{BLACK LARGE SQUARE}",
    "-": "\N{HYPHEN}\N{EN DASH}\N{EM DASH}\N{MINUS SIGN}",
    "|": "\N{BOX DRAWINGS LIGHT VERTICAL}",
    "": "\"'[]\ufeff\u200b\ufe0f\x1a\u2018\u2019\u201c\u201d",  # quotes, and what cannot be seen
}
_PLAIN = {ord(odd): plain for plain, odds in _LOOKALIKES.items() for odd in odds}
_BORDER = re.compile(r"(?=.*[+|=:\u2500-\u257f])(?=.*(--|[=\u2500-\u257f]))[-+|=:\s\u2500-\u257f]+")
_COMMENT = re.compile(r"(?:^|\s)(?:#+ ?|//)(?=[^#]*[AC-FH-QS-XZ])|^\s*//")
_FLOAT = re.compile(rf"(?<![^{_DELIMITERS}])(\d\d?)\.0+(?![^{_DELIMITERS}])")
_LABEL = r"(\d{1,2}|[A-Z])"
_LEFT_LABELS = [
    re.compile(rf" *(?:ROW ?)?{_LABEL}[.:)]?(?: *[{_DELIMITERS}]| +|$)"),
    re.compile(rf"[\s{_DELIMITERS}]*{_LABEL}(?: *[{_DELIMITERS}:)]| +|$)"),
    re.compile(r" *(\d{1,2})"),
]
_RIGHT_LABEL = re.compile(rf"[ {_DELIMITERS}]{_LABEL}[\s{_DELIMITERS}]*$")


class Line(NamedTuple):
    number: int
    text: str


def tidied(text: str) -> str:
    """A line in capitals and plain characters, without its comment."""
    text = unicodedata.normalize("NFKC", text).translate(_PLAIN).upper()
    if sum(map(text.count, _DELIMITERS)) > 2:
        text = _FLOAT.sub(r"\1", text)
    comment = _COMMENT.search(text[:500])
    return (
        text[: comment.start()] if comment and not _is_spaced_row(text[comment.start() :]) else text
    )


def is_border(text: str) -> bool:
    return bool(_BORDER.fullmatch(text))


def is_words(text: str) -> bool:
    """Whether a line is a title or the columns' labels. A row with a slip or two is neither."""
    words = re.findall(r"\w+", text)
    if len(words) > 4 and (counts_on(words) or counts_on(words[1:])):
        return True
    typed = re.sub(rf"^\s*ROW ?\d|[\s{_DELIMITERS}]", "", text)
    packed = sum(map(typed.count, COLOUR_LETTERS + EMPTY_MARK)) > 0.6 * len(typed)
    strange = set(typed) - MARKS - set(string.digits)
    return len(strange) > 2 and not packed and not _is_spaced_row(text)


def _is_spaced_row(text: str) -> bool:
    tokens = re.findall(rf"[^\s{_DELIMITERS}]+", text)
    return len(tokens) > 4 and sum(token in MARKS for token in tokens) > 0.6 * len(tokens)


def counts_on(labels: Sequence[str]) -> bool:
    """Whether labels go up or down in ones. A few small digits or letters may well be squares."""
    if len(labels) < 3 or not all(re.fullmatch(_LABEL, label) for label in labels):
        return False
    values = [int(label) if label.isdigit() else ord(label) for label in labels]
    return {b - a for a, b in pairwise(values)} in ({1}, {-1}) and not MARKS.issuperset(labels)


def labels_run_on(above: list[Line], below: list[Line]) -> bool:
    """Whether the rows' labels count on across a gap, which then lies inside one board."""
    near = [line.text for line in (*above[-5:], *below[:5])]
    for pattern in _LEFT_LABELS:
        if pattern.match(above[-1].text) and pattern.match(below[0].text):
            found = (pattern.match(text) for text in near if not is_words(text))
            if counts_on([match[1] for match in found if match]):
                return not is_words(above[-1].text) and not is_words(below[0].text)
    return False


def unlabelled(lines: list[Line]) -> list[Line]:
    """The lines without the labels at their ends, if they have any."""
    for pattern in _LEFT_LABELS:
        found = [(line, match) for line in lines if (match := pattern.match(line.text))]
        # A heading may begin like a label, and a spacer has none.
        for labelled in (found, found[1:], found[:-1]):
            if 2 * len(labelled) > len(lines) and counts_on([match[1] for _, match in labelled]):
                cut = {line: match.end() for line, match in labelled}
                kept = (line for line in lines if line in cut or squares(line.text).strip())
                rows = [Line(line.number, line.text[cut.get(line, 0) :]) for line in kept]
                return _without_right_labels(rows)
    return _without_right_labels(lines)


def _without_right_labels(lines: list[Line]) -> list[Line]:
    found = [(line, match) for line in lines if (match := _RIGHT_LABEL.search(line.text[:500]))]
    if len(found) == len(lines) and counts_on([match[1] for _, match in found]):
        return [Line(line.number, line.text[: match.start()]) for line, match in found]
    return lines


def squares(text: str) -> str:
    """A character for each square of a row: a mark, BLANK, or whatever was typed by mistake."""
    if text.strip().startswith("|") and text.strip().endswith("|"):
        text = text.strip()[1:-1]
    delimiter = max(_DELIMITERS, key=text.count)
    cells = [cell.strip() for cell in text.split(delimiter)]
    crowded = sum(len(cell) > 1 for cell in cells)
    if len(cells) > 1 and (not crowded or sum(len(cell) == 1 for cell in cells) > 3 * crowded):
        return "".join(CROWDED if len(cell) > 1 else cell or BLANK for cell in cells)
    return re.sub(rf"[\s{_DELIMITERS}]", "", text)
