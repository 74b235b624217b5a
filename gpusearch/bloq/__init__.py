"""Bloq, Hunter Dyar's race of two sliding pawns: its rules, a solver and an opponent."""
