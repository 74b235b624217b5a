"""A search of every possibility, for exact counts and proofs. It runs on the CPU."""
