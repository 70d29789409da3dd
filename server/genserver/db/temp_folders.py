"""Temporary folders, which may hold a copy of the database and so must not outlive their process.

Each is locked while it is in use. One that is not locked was left by a process that was killed.
"""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from genserver.db.data_folder import TEMP_FOLDER, UNFINISHED_BACKUP
from genserver.db.folder_locks import try_lock

_PREFIX = "tmp"


@contextlib.contextmanager
def temp_folder_in(data: Path) -> Iterator[Path]:
    (data / TEMP_FOLDER).mkdir(mode=0o700, exist_ok=True)
    remove_abandoned_temp_folders(data)
    with _locked_temp_folder(data / TEMP_FOLDER, _PREFIX) as folder:
        yield folder


@contextlib.contextmanager
def temp_folder_beside(target: Path, data: Path) -> Iterator[Path]:
    """On the target's own disk. A link in the data folder lets `remove_abandoned_temp_folders` find it."""
    remove_abandoned_temp_folders(data)
    for folder in target.parent.glob(f"{UNFINISHED_BACKUP}*"):
        _remove_if_abandoned(folder)
    with _locked_temp_folder(target.parent, UNFINISHED_BACKUP) as folder:
        link = data / TEMP_FOLDER / folder.name
        with contextlib.suppress(OSError):  # A full or read-only data disk must not stop a backup.
            link.parent.mkdir(mode=0o700, exist_ok=True)
            link.symlink_to(folder.absolute())
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            with contextlib.suppress(OSError):
                link.unlink()


def remove_abandoned_temp_folders(data: Path) -> None:
    for entry in (data / TEMP_FOLDER).glob("*"):
        with contextlib.suppress(OSError):  # It is not ours, or another process was first.
            if entry.name.startswith(_PREFIX):
                _remove_if_abandoned(entry)
            elif (folder := entry.readlink()).name.startswith(UNFINISHED_BACKUP):
                _remove_if_abandoned(folder)
                if not folder.exists():
                    entry.unlink()


@contextlib.contextmanager
def _locked_temp_folder(parent: Path, prefix: str) -> Iterator[Path]:
    with contextlib.ExitStack() as stack:
        while True:  # Until it is locked, another process may take it for a leftover.
            folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
            with contextlib.suppress(FileNotFoundError):
                if stack.enter_context(try_lock(folder)) and folder.exists():
                    break
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        yield folder


def _remove_if_abandoned(folder: Path) -> None:
    with contextlib.suppress(OSError), try_lock(folder) as is_abandoned:
        if is_abandoned:
            shutil.rmtree(folder)
