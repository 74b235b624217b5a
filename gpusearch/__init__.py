"""Find, count and study perfect games of Blokus."""

from gpusearch.version import __version__

__all__ = ["__version__"]
