"""Blokus 3D, first sold as Rumis: polycubes stacked inside a structure."""
