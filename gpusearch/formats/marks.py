"""The characters that stand for the squares of a text board."""

from gpusearch.rules.ruleset import COLOUR_LETTERS, COLOUR_NAMES

EMPTY_MARK = "."
HOLE_MARK = "#"
START_MARK = "+"  # Pentobi's, for a start square that is still empty
BLANK = " "  # a spreadsheet's empty cell
CROWDED = "\0"  # a cell that holds more than one character
MINUS_ONE = "\N{SUPERSCRIPT MINUS}"  # a cell that holds -1; tidying lets no typed one through
DOTS = ".-_"
EMPTY_MARKS = DOTS + "0" + MINUS_ONE  # as a rule; `legend` has the last word
COLOUR_DIGITS = "1234"
MARKS = frozenset(COLOUR_LETTERS + COLOUR_DIGITS + EMPTY_MARKS + HOLE_MARK + BLANK)
# What a cell of a sheet or an item of an array may spell out.
WORDS = {
    **dict(zip(COLOUR_NAMES, COLOUR_LETTERS, strict=True)),
    **dict.fromkeys(("null", "none", "nan", "empty", "false"), EMPTY_MARK),
    "true": "1",
}

_DESCRIPTIONS = {BLANK: "blank cells", CROWDED: "more than one character", MINUS_ONE: "'-1'"}


def quoted(mark: str) -> str:
    """A mark as a message names it."""
    return _DESCRIPTIONS.get(mark, repr(mark))
