"""The vocabulary that backends, the store and the scheduler share: work to do, and its results."""
