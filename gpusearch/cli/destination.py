"""What `plot`, `report` and `trace` share in writing a file."""

from pathlib import Path

import click

from gpusearch.errors import InputError

_PICTURES = ("png", "svg")

overwrite_option = click.option("--overwrite", is_flag=True, help="Replace the file if it exists.")


def picture_format(path: Path) -> str:
    if (suffix := path.suffix[1:].lower()) not in _PICTURES:
        raise InputError(f"{path} is no name for a picture. End it in .png or .svg.")
    return suffix


def write(path: Path, contents: bytes) -> None:
    from gpusearch.formats.destination import replacing

    with replacing(path) as file:
        file.write(contents)
