"""What reading and writing a run file must agree on."""

FORMAT = "gpusearch run"
FORMAT_VERSION = 1
PART_VERSION = 2  # of a part that leaves games in a spool; the others have FORMAT_VERSION

# Under these bounds HDF5 gives all of its own metadata a checksum, and h5dump 1.10 reads it.
HDF5_VERSIONS = ("v110", "v110")

# The most that a reader takes from a file at a time.
ROW_BLOCK = 2**16
GAME_BLOCK = 2**12

CHUNK_BYTES = 2**18
CACHE_BYTES = 4 * CHUNK_BYTES  # for each open dataset

ROW_COLUMNS = ("steps", "deepest", "outcome")
GAME_COLUMNS = ("game_restarts", "games", "log_weights")  # the last is optional
LONG_COLUMNS = ROW_COLUMNS + GAME_COLUMNS

# Our names, at the root and in a job's group. All others are the user's.
ROOT_ATTRIBUTES = ("format", "format_version", "id", "complete")
ROOT_NAMES = ("sessions", "jobs")
JOB_ATTRIBUTES = (
    *("job", "total_steps", "most_steps", "best", "spool"),
    *("signature", "job_checksum", "weights_checksum", "state_checksum"),
)
JOB_NAMES = (
    *("ranges", *LONG_COLUMNS, "game_chunks", "turns", "placement_squares", "notes"),
    *(kind + end for kind in ("trace", "checkpoint") for end in ("s", "_ends", "_restarts")),
)
