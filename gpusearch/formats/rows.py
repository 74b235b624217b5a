"""The lines of a text board, one at a time: which could be rows, and what squares they hold."""

import re
import string
import unicodedata
from collections.abc import Sequence, Set
from itertools import pairwise
from typing import NamedTuple

from gpusearch.formats.marks import BLANK, CROWDED, EMPTY_MARK, MARKS, MINUS_ONE, WORDS
from gpusearch.rules.ruleset import COLOUR_LETTERS

DELIMITERS = ",;\t|"
_LOOKALIKES = {
    "B": "\N{LARGE BLUE SQUARE}",
    "Y": "\N{LARGE YELLOW SQUARE}",
    "R": "\N{LARGE RED SQUARE}",
    "G": "\N{LARGE GREEN SQUARE}",
    ".": "\N{MIDDLE DOT}\N{BULLET}\N{WHITE LARGE SQUARE}\N{BLACK LARGE SQUARE}",
    "-": "\N{HYPHEN}\N{EN DASH}\N{EM DASH}\N{MINUS SIGN}",
    "|": "\N{BOX DRAWINGS LIGHT VERTICAL}",
    " ": "<>",  # Pentobi points at the last move with these, and mail quotes with them
    "": "\"'`[]\ufeff\u200b\ufe0f\x1a\u2018\u2019\u201c\u201d",  # quotes, and what cannot be seen
}
_PLAIN = {ord(odd): plain for plain, odds in _LOOKALIKES.items() for odd in odds}
_BORDER = re.compile(r"(?=.*[+|=:\u2500-\u257f])(?=.*(--|[=\u2500-\u257f]))[-+|=:\s\u2500-\u257f]+")
_COMMENT = re.compile(r"(?:^|\s)(?:#+ ?|//)(?=([^#]*))")
# What is a comment whatever the marks are. Among spaced squares, a # is followed by no word.
_SURE_COMMENT = re.compile(r"(?:(?<!\S)(?://|#+ (?=.{0,200}?(?:[A-Z]\w|\w[A-Z])))|\s#+[A-Z]).*")
_CELL = re.compile(rf"[^\s{DELIMITERS}]+")
_WRAPPED = re.compile(r"[\s({]*+([^(){}]*+)[)}][\s)},;]*+")  # a tuple, or a row of an array in C
_WHOLE_NUMBER = re.compile(r"(-1|\d\d?)(?:\.0*)?(?:E[-+]0+)?")
_MOST_MARKS = 7  # four colours, empty squares, start squares and a label
_LABEL = r"(\d{1,2}|[A-Z])"
_LEFT_LABELS = [
    re.compile(rf" *(?:ROW ?)?{_LABEL}[.:)]?(?: *[{DELIMITERS}]| +|$)"),
    re.compile(rf"[\s{DELIMITERS}]*{_LABEL}(?: *[{DELIMITERS}:)]| +|$)"),
    re.compile(r" *(\d{1,2})"),
]
_RIGHT_LABEL = re.compile(rf"[ {DELIMITERS}]{_LABEL}[\s{DELIMITERS}]*$")


class Line(NamedTuple):
    number: int
    text: str


def tidied(text: str) -> str:
    """A line in capitals and plain characters, and with a character for 1.0 or -1."""
    text = unicodedata.normalize("NFKC", text).translate(_PLAIN).upper()
    if text.lstrip().startswith(("(", "{")) and "," in text and (row := _WRAPPED.fullmatch(text)):
        text = row[1]
    cells = _CELL.findall(text)
    numbers = sum(bool(_WHOLE_NUMBER.fullmatch(cell)) for cell in cells)
    if numbers and (sum(map(text.count, DELIMITERS)) > 2 or 2 * numbers > len(cells) > 1):
        return _CELL.sub(_shortened, text)
    return text


def _shortened(cell: re.Match[str]) -> str:
    number = _WHOLE_NUMBER.fullmatch(cell[0])
    return number[1].replace("-1", MINUS_ONE) if number else cell[0]


def abbreviated(lines: list[Line]) -> list[Line]:
    """With marks for words such as "blue", if most cells spell those out and it is no mere key."""
    cells = [cell.lower() for line in lines for cell in _CELL.findall(line.text)]
    words = [cell for cell in cells if cell in WORDS]
    columns = max(len(re.split(rf"[{DELIMITERS}] *| +", line.text)) for line in lines)
    if 2 * len(words) <= len(cells) or len(words) == len(set(words)) or columns <= 4:
        return lines
    return [
        Line(number, _CELL.sub(lambda cell: WORDS.get(cell[0].lower(), cell[0]), text))
        for number, text in lines
    ]


def marks_in(lines: list[Line]) -> frozenset[str]:
    """The usual marks, and those of any line that repeats a few characters as only a row does."""
    rows = (re.sub(rf"[\d\s{DELIMITERS}]", "", _SURE_COMMENT.sub("", text)) for _, text in lines)
    return MARKS.union(*(row for row in rows if len(set(row)) <= min(len(row) / 2.5, _MOST_MARKS)))


def uncommented(text: str, marks: Set[str]) -> str:
    """# is a mark as well, so it begins a comment only before letters that are none."""
    if text.lstrip().startswith("//"):
        return ""
    for comment in _COMMENT.finditer(text[:500]):
        strange = any(letter.isalpha() and letter not in marks for letter in comment[1])
        if strange or re.search(r"\dX\d", comment[1]):  # X may be a mark, but not in a size
            return (
                text if _is_spaced_row(text[comment.start() :], marks) else text[: comment.start()]
            )
    return text


def is_border(text: str) -> bool:
    return bool(_BORDER.fullmatch(text))


def is_words(text: str, marks: Set[str] = MARKS) -> bool:
    """Whether a line is a title or the columns' labels. A row with a slip or two is neither."""
    words = re.findall(r"\w+", text)
    if len(words) > 4 and (counts_on(words) or counts_on(words[1:])):
        return True
    typed = re.sub(rf"^\s*ROW ?\d|[\s{DELIMITERS}]", "", text)
    packed = sum(map(typed.count, COLOUR_LETTERS + EMPTY_MARK)) > 0.6 * len(typed)
    strange = set(typed) - marks - set(string.digits)
    return len(strange) > 2 and not packed and not _is_spaced_row(text, marks)


def _is_spaced_row(text: str, marks: Set[str]) -> bool:
    cells = _CELL.findall(text)
    return len(cells) > 4 and sum(cell in marks for cell in cells) > 0.6 * len(cells)


def counts_on(labels: Sequence[str]) -> bool:
    """Whether labels go up or down in ones, with 10, 0 or A after 9.

    A few small digits or letters may well be squares.
    """
    if len(labels) < 3 or not all(re.fullmatch(_LABEL, label) for label in labels):
        return False
    values = [int(label, 10 if label.isdigit() else 36) for label in labels]
    steps = {{(9, 0): 1, (0, 9): -1}.get((a, b), b - a) for a, b in pairwise(values)}
    return steps in ({1}, {-1}) and not MARKS.issuperset(labels)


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
    delimiter = max(DELIMITERS, key=text.count)
    cells = [cell.strip() for cell in text.split(delimiter)]
    crowded = sum(len(cell) > 1 for cell in cells)
    if len(cells) > 1 and (not crowded or sum(len(cell) == 1 for cell in cells) > 3 * crowded):
        return "".join(CROWDED if len(cell) > 1 else cell or BLANK for cell in cells)
    return re.sub(rf"[\s{DELIMITERS}]", "", text)
