"""Where an engine runs: CPU threads, GPUs, or the workers of a cluster."""
