"""Remakes profiles of `gpusearch/engines/local/tuned.json` with `gpusearch.tune`.

    python bench/defaults.py roomy tight --time 10m --write

A profile is tuned on the first of its problems, and goes on from there on each of the others.
"""

import json

from common import parser_for

import gpusearch
from gpusearch.engines.local.defaults import TUNED

PROBLEMS = {
    "backtrack": [{"family": family, "strategy": "backtrack"} for family in ("D2", "C4")],
    "pinwheel": [{"family": family, "strategy": "refill"} for family in ("D2", "C4")],
    "roomy": [{"family": "C2"}, {"family": "C1"}],
    "tight": [{"board": "16x23", "family": "C1"}, {"board": "19x19", "family": "C2"}],
    "front": [{"board": board, "family": "C1"} for board in ("19x19", "18x20")],
    "front round a central hole": [{"family": "C1", "hole": "central"}],
    "duel": [{"board": board, "colours": 2, "family": "C2"} for board in ("8x23", "11x17")],
    "solo": [{"board": b, "colours": 1, "spare_corners": "free"} for b in ("12x13", "9x17")],
    "full": [{"family": family, "hole": "disc"} for family in ("D2", "C4")],
    "central": [{"family": family, "hole": "central"} for family in ("D2", "C4")],
    "triangles": [{"variant": "trigon", "family": "C2"}],
}


def main():
    parser = parser_for(
        __doc__, time=("5m", "for each problem"), write=(False, "store the results as the defaults")
    )
    parser.add_argument("profiles", nargs="+", choices=PROBLEMS)
    given = parser.parse_args()
    profiles = json.loads(TUNED.read_text())
    for name in given.profiles:
        for problem in PROBLEMS[name]:
            result = gpusearch.tune(knobs=profiles[name], time=given.time, progress=True, **problem)
            profiles[name] = {knob: result["knobs"][knob] for knob in profiles[name]}
            print(json.dumps(result), flush=True)
    if given.write:
        TUNED.write_text(json.dumps(profiles, indent=2) + "\n")


if __name__ == "__main__":
    main()
