"""The rules of Blokus in plain Python and NumPy. All fast code is tested against them."""
