"""The place where a run file is written: checked, locked and kept tidy."""

import os
import secrets
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from gpusearch.errors import InputError
from gpusearch.store.atomic import DRAFT_SUFFIX, CancelledError, write_error
from gpusearch.store.lock import WriterLock
from gpusearch.store.parts import PART_SUFFIX, SPOOL_SUFFIX, Part, listed, parts_folder
from gpusearch.store.saving import Contents, save
from gpusearch.store.stored import Advance, unwatched


class Target:
    """`if_taken` is the advice with which an existing file is refused. None allows one."""

    def __init__(
        self, path: str | os.PathLike[str], if_taken: str | None, say: Callable[[str], None]
    ) -> None:
        given = Path(path)
        try:
            self.path = given.resolve() if given.is_symlink() else given
            self._check_place()
            self.folder = parts_folder(self.path)
            self._lock = WriterLock(self.folder, given)
        except (PermissionError, FileExistsError) as error:
            raise InputError(
                f"Cannot write {error.filename}: {error.strerror}. Choose another place with -o."
            ) from None
        except OSError as error:
            raise write_error(given, error) from None
        try:
            self.existed = self.path.exists()
            if self.existed and if_taken:
                raise InputError(f"{given} exists already. {if_taken}")
            for draft in self.folder.glob("*" + DRAFT_SUFFIX):
                draft.unlink()
            if not self.existed:
                self._set_orphans_aside(say)
        except BaseException:
            self.release()
            raise

    def release(self) -> None:
        self._lock.release()

    def save(
        self,
        path: Path,
        contents: Contents,
        advance: Advance = unwatched,
        cancelled: Callable[[], bool] = lambda: False,
        let_go: Callable[[], None] = lambda: None,
    ) -> None:
        """Writes the run file or a part. Raises CancelledError soon after it is `cancelled`.

        `let_go` closes what is open of the old file at the last moment, as Windows demands.
        """

        def step(count: int) -> None:
            if cancelled():
                raise CancelledError
            advance(count)

        def prepare() -> None:
            self._lock.confirm()
            let_go()

        save(path, contents, self.folder, prepare, step)

    def clear(self) -> None:
        """Deletes what belonged to a run file that has been replaced."""
        self.discard(listed(self.folder))
        for spool in self.folder.glob("*" + SPOOL_SUFFIX):
            with suppress(OSError):
                spool.unlink()

    def discard(self, parts: Collection[Part]) -> None:
        for part in parts:
            with suppress(OSError):  # readers ignore it, and the next writer tries again
                (self.folder / part.name).unlink()

    def _check_place(self) -> None:
        path = self.path
        if not path.parent.is_dir():
            raise InputError(f"There is no folder {path.parent}. Create it, or change -o.")
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a regular file. Give -o a file name, such as run.h5.")
        if str(path) == "-":  # which readers take for standard input
            raise InputError("A run cannot go to standard output. Give -o a name such as run.h5.")
        if path.suffix == PART_SUFFIX:
            raise InputError(f"{PART_SUFFIX} is kept for parts. Give -o a name such as run.h5.")

    def _set_orphans_aside(self, say: Callable[[str], None]) -> None:
        """Their file may have been moved and not deleted, so they could still be wanted."""
        if orphans := listed(self.folder):
            aside = self.folder.with_name(f"{self.folder.name}-{orphans[0].base}")
            aside.mkdir(exist_ok=True)
            spools = [spool.name for spool in self.folder.glob("*" + SPOOL_SUFFIX)]
            for name in [part.name for part in orphans] + spools:
                (self.folder / name).replace(aside / name)
            say(f"Parts of an earlier {self.path.name}, which is gone, were moved to {aside}.")


def new_id() -> str:
    return secrets.token_hex(6)
