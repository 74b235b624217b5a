"""What a user must hear though it is no error, such as what a reader has assumed."""

import logging

LOGGER = logging.getLogger("gpusearch")


def notify(message: str) -> None:
    """A warning reaches standard error even in a program that has not set up logging."""
    LOGGER.warning("%s", message)
