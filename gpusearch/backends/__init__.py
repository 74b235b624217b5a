"""Workers that turn restart numbers into batches: on a CPU, a GPU or a cluster."""
