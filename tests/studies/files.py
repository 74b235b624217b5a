"""What the fixtures' files are made with, and their games as `export` gives them."""

import csv

import numpy as np

from tests.support import invoke

GAMES, STORED_TRACES = 12, 3
WEIGHTS = np.arange(1, GAMES + 1) ** 2
ONE_THREAD = ("--seed", 1, "--threads", 1, "--backend", "cpu")
HOSTILE = "<img src=x onerror=alert(1)>\"'&amp; {{7*7}} $\\frac$ [bold]\x1b.h5"
HOSTILE_SHOWN = HOSTILE.replace("\x1b", "\N{REPLACEMENT CHARACTER}")


def column(path, name):
    table = csv.DictReader(invoke("export", path, "--format", "csv").stdout.splitlines())
    return np.array([float(row[name]) for row in table])


def emptiness(path):
    """By game, row and column, whether the square is empty."""
    boards = invoke("export", path, "--format", "text").stdout.strip().split("\n\n")
    return np.array([[list(row) for row in board.split()] for board in boards]) == "."
