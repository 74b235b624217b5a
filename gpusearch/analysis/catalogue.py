"""The measures of one game. `--help` reads this list, so it imports nothing heavy."""

from typing import NamedTuple


class Measure(NamedTuple):
    numeric: bool
    meaning: str


MEASURES = {
    "origin": Measure(False, "how it was made: cold, completed, walked, sampled or unknown"),
    "symmetry": Measure(False, "its true symmetry, which may exceed the family searched"),
    "canonical": Measure(False, "a name shared with its turns, reflections and recolourings"),
    "openers": Measure(False, "each colour's piece on a start square"),
    "different_openers": Measure(True, "different openers"),
    "holes": Measure(True, "holes"),
    "largest_hole": Measure(True, "squares in the largest hole"),
    "central_share": Measure(True, "emptiness in the central hole"),
    "inner_empty": Measure(True, "empty rate of the inner board"),
    "quarter_turn_match": Measure(True, "match with the quarter turn"),
    "signature": Measure(False, "its openers, the size of its central hole, and its holes"),
}
NUMERIC = tuple(name for name, measure in MEASURES.items() if measure.numeric)
ORIGINS = ("cold", "completed", "walked", "sampled", "unknown")
SYMMETRIES = ("C1", "Cs", "C2", "D2", "C3", "D3", "C4", "D4", "C6", "D6")
NO_QUARTER_TURN = "it needs four colours in the corners of a square board"
