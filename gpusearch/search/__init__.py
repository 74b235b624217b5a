"""Scheduling, stopping, sweeps and counting."""
