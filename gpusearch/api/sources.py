"""Games, positions and marked boards, in whichever form a user has them."""

from typing import Any

from gpusearch.api.values import file_path


def source(name: str, value: Any) -> Any:
    """What `store.game_file` and `formats.reading` take, for the argument called `name`."""
    file_path(name, value)
    return value
