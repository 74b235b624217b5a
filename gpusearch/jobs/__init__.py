"""The vocabulary that all later layers share: work to do, and its results."""
