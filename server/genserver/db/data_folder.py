"""The data folder's layout, and how much room there is."""

import contextlib
import shutil
from pathlib import Path

from gengrader.core.text import Text

FILE_NAME = "course.sqlite3"
MOVED_NAME = "moved-to-postgres.sqlite3"
BACKUPS = "backups"
TEMP_FOLDER = "tmp"
UNFINISHED_BACKUP = ".unfinished-backup-"
UNFINISHED_RESTORE = ".unfinished-restore-"

_FULL_BYTES = 1_000_000
_LOW_BYTES = 500_000_000

_LOW = Text(
    "Only {mb} MB is free for {folder}. Once it is full, no submission is accepted. Enlarge the "
    "disk, or move old backups off it.",
    "{folder}의 남은 공간이 {mb} MB뿐입니다. 가득 차면 제출물을 받을 수 없습니다. 디스크를 늘리거나 "
    "오래된 백업을 다른 곳으로 옮기세요.",
)


def free_bytes(folder: Path) -> int:
    return shutil.disk_usage(folder).free


def database_bytes(data: Path) -> int:
    total = 0
    for name in (FILE_NAME, f"{FILE_NAME}-wal"):
        with contextlib.suppress(FileNotFoundError):
            total += (data / name).stat().st_size
    return total


def is_full(data: Path) -> bool:
    return free_bytes(data) < _FULL_BYTES


def low_disk_warning(data: Path) -> Text | None:
    """Low is too little for a backup and some more submissions."""
    free = free_bytes(data)
    if free < _LOW_BYTES + 2 * database_bytes(data):
        return _LOW.format(mb=free // 1_000_000, folder=data)
    return None
