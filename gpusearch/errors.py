"""The errors that users see. A message names the cause and the remedy in a sentence or two."""


class GpusearchError(Exception):
    """The machine failed us or a check did not pass. The command line exits with 1."""


class InputError(GpusearchError, ValueError):
    """An option, a problem or a file is wrong. The command line exits with 2."""
