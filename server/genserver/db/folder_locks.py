"""Who may use a data folder at the same time.

The locks are the kernel's, on the folders themselves. They end with their process, however it
ends, so there is never a stale one to remove.
"""

import contextlib
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path

from gengrader.core.text import Text
from genserver.core.errors import conflict
from genserver.db.data_folder import FILE_NAME, TEMP_FOLDER, UNFINISHED_RESTORE

_BEING_REPLACED = Text(
    "`genserver restore` or `move-to-postgres` is at work in {folder}. Try again when it has ended.",
    "{folder}에서 `genserver restore` 또는 `move-to-postgres`가 실행 중입니다. 끝난 뒤 다시 시도하세요.",
)
_IN_USE = Text(
    "A server or another genserver command is using {folder}. Stop it first. Nothing was changed.",
    "서버나 다른 genserver 명령이 {folder} 폴더를 쓰고 있습니다. 먼저 종료하세요. 아무것도 바꾸지 "
    "않았습니다.",
)
_ALREADY_SERVED = Text(
    "Another server is running on {folder}. Stop it first, or give another folder with --data. "
    "Several servers can share a course only on PostgreSQL.",
    "다른 서버가 {folder} 폴더로 실행 중입니다. 먼저 종료하거나 --data로 다른 폴더를 지정하세요. "
    "여러 서버가 한 강의를 함께 쓰려면 PostgreSQL이 필요합니다.",
)
_HALF_RESTORED = Text(
    "A restore into {folder} was cut short. Run `genserver restore` again, or give another folder "
    "with --data.",
    "{folder}에 복원하던 작업이 중간에 끊겼습니다. `genserver restore`를 다시 실행하거나 --data로 "
    "다른 폴더를 지정하세요.",
)


@contextlib.contextmanager
def try_lock(folder: Path, *, shared: bool = False) -> Iterator[bool]:
    """Gives whether the lock was had. It never waits."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        try:
            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
            is_ours = True
        except BlockingIOError:
            is_ours = False
        yield is_ours
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def lock_for_use(data: Path) -> Iterator[None]:
    """Beside any other user, but not while the course is being restored or moved."""
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with try_lock(data, shared=True) as is_ours:
        if not is_ours:
            raise conflict(_BEING_REPLACED.format(folder=data))
        # Going on would start an empty course where a restored one is expected.
        if any(data.glob(f"{UNFINISHED_RESTORE}*")) and not (data / FILE_NAME).exists():
            raise conflict(_HALF_RESTORED.format(folder=data))
        yield


@contextlib.contextmanager
def lock_for_server(data: Path, *, shared: bool) -> Iterator[None]:
    """Commands may run beside a server. Other servers may only if all of them say `shared`."""
    with lock_for_use(data):
        (data / TEMP_FOLDER).mkdir(mode=0o700, exist_ok=True)
        with try_lock(data / TEMP_FOLDER, shared=shared) as is_ours:
            if not is_ours:
                raise conflict(_ALREADY_SERVED.format(folder=data))
            yield


@contextlib.contextmanager
def lock_exclusively(data: Path) -> Iterator[None]:
    """Alone, to put a whole course into the folder or take one out."""
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with try_lock(data) as is_ours:
        if not is_ours:
            raise conflict(_IN_USE.format(folder=data))
        yield
