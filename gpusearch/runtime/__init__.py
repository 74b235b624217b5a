"""Carrying out a job: scheduling, stopping, and the way from a batch to the disk."""
