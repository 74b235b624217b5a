"""Positions in files: text boards and Pentobi's records."""
