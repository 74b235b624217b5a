"""The two headers that fit a kernel to a problem. Weights, seeds and boards stay in the tables.

`problem.cuh` fixes the few numbers that loops and branches turn on. `pieces.cuh` spells out each
shape's cells, so that the compiler can share the shifted rows among a piece's orientations.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from gpusearch.engines.common.layout import cuda_header, layout_name
from gpusearch.engines.common.structs import constants_header
from gpusearch.rules.lattices.square import MAX_SIDE, Board
from gpusearch.rules.placements import Shape
from gpusearch.rules.ruleset import Ruleset


def headers(rules: Ruleset, tables: Any) -> dict[str, str]:
    return {
        "layout.cuh": cuda_header(layout_name(rules)),
        "problem.cuh": problem_header(tables),
        "pieces.cuh": pieces_header(rules),
    }


def problem_header(tables: Any) -> str:
    return constants_header(
        FREE_COLOURS=tables["colours"],
        SYMMETRIES=tables["images"],
        LAST_ENTRY=tables["last_entry"],
        SHARED_STARTS=tables["shared_starts"],
        STRAY_KINDS=tables["stray_kinds"],
        RECORDED=tables["recorded"],
        STEERING=tables["steering"],
        FINISHED=tables["finished"],
        PINHOLES=tables["weights"]["pinhole"] != 0,
        CONTESTED=tables["first_weights"]["contested"].any(),
        BORROWS=tables["borrowing"] + tables["small_lifts"] != 0,
        FRONT=tables["last_level"] != 0,
    )


def pieces_header(rules: Ruleset) -> str:
    pieces = [list(shapes) for _, shapes in groupby(rules.placements.shapes, lambda s: s.piece)]
    rows = MAX_SIDE if rules.board.lattice == "square" else rules.board.height
    constants = constants_header(
        ORIENTATIONS=max(map(len, pieces)),
        TALLEST=max(_height(shape) for shape in rules.placements.shapes),
        MOST_SITES=max(sum(rows + 1 - _height(shape) for shape in shapes) for shapes in pieces),
    )
    cases = "".join(_case(rules.board, shapes) for shapes in pieces)
    return f"""{constants}
template <typename Line, typename Visit>
DEVICE void each_orientation(int piece, Line row0, Visit visit) {{
  switch (piece) {{
{cases}  default: __builtin_unreachable();
  }}
}}
"""


def _case(board: Board, shapes: Sequence[Shape]) -> str:
    """The code for one piece."""
    lines = [f"const Line row{y} = row0.below({y});" for y in range(1, max(map(_height, shapes)))]
    kinds = board.kinds
    for orientation, shape in enumerate(shapes):
        cells = (f"row{y}.cell({x}, {(shape.kind + y + x) % kinds})" for y, x in shape.cells)
        lines.append(f"visit({orientation}, {' + '.join(cells)});")
    body = "".join(f"    {line}\n" for line in lines)
    return f"  case {shapes[0].piece}: {{\n{body}  }} break;\n"


def _height(shape: Shape) -> int:
    return 1 + max(y for y, _ in shape.cells)
