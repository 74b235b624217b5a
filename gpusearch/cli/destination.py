"""Where `plot`, `report` and `trace` write: checked before the work, and written whole."""

from collections.abc import Iterable
from pathlib import Path

import click

from gpusearch.errors import InputError

_PICTURES = ("png", "svg")

overwrite_option = click.option("--overwrite", is_flag=True, help="Replace the file if it exists.")


def check_destination(path: Path, inputs: Iterable[str], overwrite: bool) -> None:
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}. Create it, or change -o.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give -o a file name.")
    if path.is_file():
        if any(Path(file).exists() and path.samefile(file) for file in inputs):
            raise InputError(f"{path} is being read. Give -o another name.")
        if not overwrite:
            raise InputError(f"{path} exists already. Add --overwrite, or change -o.")


def picture_format(path: Path) -> str:
    if (suffix := path.suffix[1:].lower()) not in _PICTURES:
        raise InputError(f"{path} is no name for a picture. End it in .png or .svg.")
    return suffix


def write(path: Path, contents: bytes) -> None:
    from gpusearch.views.export import replacing

    with replacing(path) as file:
        file.write(contents)
