"""Where a command writes: checked before the work, so that no file is lost or misnamed."""

import os
import re
import secrets
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from gpusearch.errors import InputError
from gpusearch.formats.reading import STANDARD_INPUT, FileName

# The format that a name promises. Any other ending, such as .txt or .out, promises none.
_FORMATS = re.compile(
    "7z|a?png|avif?|blksgf|bmp|bz2|[ct]sv|docx?|e?ps|gif|h5|heic|html|ico|jpe?g|jsonl?|mat|mkv|mov|"
    "mp4|nc|np[yz]|od[st]|parquet|pdf|pkl|pptx?|rar|rtf|sqlite|svgz?|tar|t?gz|tiff?|toml|web[mp]|"
    "xls[mx]?|xml|xz|ya?ml|zip|zst"
)
_SPELLINGS = {"htm": "html", "hdf": "h5", "hdf5": "h5", "sgf": "blksgf"}


def promised_format(name: FileName) -> str | None:
    suffix = Path(name).suffix[1:].lower()
    return suffix if _FORMATS.fullmatch(suffix) else _SPELLINGS.get(suffix)


def check_output(path: Path, inputs: Iterable[FileName] = ()) -> None:
    """Raises InputError if `path` leads nowhere, or to an input, which nothing may replace."""
    try:
        found = path.stat()
    except FileNotFoundError:
        return
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Change -o.") from None
    for name in inputs if path.is_file() else ():
        with suppress(OSError):
            if os.path.samestat(
                found, os.fstat(0) if name == STANDARD_INPUT else Path(name).stat()
            ):
                raise InputError(f"{path} is being read as an input. Give -o another name.")


def check_destination(
    path: Path, inputs: Iterable[FileName], overwrite: bool, new_folder: bool = False
) -> None:
    """`check_output`, for a file that is written once. `new_folder` lets its folder be made."""
    check_output(path, inputs)
    if not (folder := path.parent.parent if new_folder else path.parent).is_dir():
        raise InputError(f"There is no folder {folder}. Create it, or change -o.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give -o a file name.")
    if path.is_file() and not overwrite:
        raise InputError(f"{path} exists already. Add --overwrite, or change -o.")


@contextmanager
def replacing(path: Path | None) -> Iterator[IO[bytes]]:
    """A file that appears whole or not at all, or with None standard output."""
    if path is None:
        yield sys.stdout.buffer
    elif path.exists() and not path.is_file():  # a pipe or a device
        with path.open("wb") as out:
            yield out
    else:
        target = path.resolve()
        draft = target.with_name(f".gpusearch-{secrets.token_hex(6)}")
        try:
            target.parent.mkdir(exist_ok=True)
            out = draft.open("xb")
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}. Change -o.") from None
        try:
            with out:
                yield out
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
