"""Takes off the notes that stand to the right of a board's rows."""

import re
import string
from collections import Counter, defaultdict

from gpusearch.formats.marks import MARKS
from gpusearch.formats.rows import DELIMITERS, Line

_LETTERS = re.compile(r"[^\W\d_]{3,}")
_GAP = re.compile(r"(?<=\S)  ")
_NARROWEST = 4  # characters in a row, so that a label is not taken for one
_SPACED_ROW = re.compile(r"\s*+(?:\S{1,2} +)?(?:\S ){4,}\S{1,2}(?= {2,}(\S+))")


def without_notes(lines: list[Line]) -> list[Line]:
    """The notes begin in the same column on every line."""
    return _cut_at_width(_cut_at_gap(_cut_at_words(lines)))


def _has_word(text: str) -> bool:
    return any(not MARKS.issuperset(letters) for letters in _LETTERS.findall(text))


def _cut_at_words(lines: list[Line]) -> list[Line]:
    """In a spreadsheet, from the first column in which a word follows marks."""
    delimiter = max(DELIMITERS, key="".join(line.text for line in lines).count)
    table = [line.text.split(delimiter) for line in lines]
    last_mark, first_notes = -1, []
    for cells in table:
        word = next((n for n, cell in enumerate(cells) if n and _has_word(cell)), len(cells))
        marks = [n for n, cell in enumerate(cells[:word]) if len(cell.strip()) == 1]
        last_mark = max([last_mark, *marks])
        first_notes += [word] * (bool(marks) and word < len(cells))
    if not first_notes or min(first_notes) <= last_mark:
        return lines
    kept = (delimiter.join(cells[: min(first_notes)]) for cells in table)
    return [Line(line.number, text) for line, text in zip(lines, kept, strict=True)]


def _cut_at_gap(lines: list[Line]) -> list[Line]:
    """Among spaced squares, from a wider gap that a word follows, as in Pentobi's `showboard`."""
    gaps: dict[int, dict[int, re.Match[str]]] = defaultdict(dict)  # by column and line
    for index, line in enumerate(lines):
        if match := _SPACED_ROW.match(line.text):
            gaps[len(match[0].split())][index] = match
    cut = {
        index: match[0]
        for column in gaps.values()
        if any(_has_word(match[1]) for match in column.values())
        for index, match in column.items()
    }
    return [Line(line.number, cut.get(index, line.text)) for index, line in enumerate(lines)]


def _cut_at_width(lines: list[Line]) -> list[Line]:
    """From a gap where most lines end, if something that is no mark follows."""
    heads = [_GAP.split(line.text.rstrip(), 1)[0] for line in lines]
    width, count = Counter(map(len, heads)).most_common(1)[0]
    if width < _NARROWEST or count < 2:
        return lines
    marks = MARKS.union(*(head for head in heads if len(head) == width), DELIMITERS, string.digits)
    return [
        Line(line.number, head) if len(head) == width and not marks.issuperset(line.text) else line
        for line, head in zip(lines, heads, strict=True)
    ]
