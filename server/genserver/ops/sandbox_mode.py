"""Deciding how student code will be confined on this machine."""

from pathlib import Path

from gengrader.core.text import Text, join
from gengrader.sandbox.packages import exposing_path
from gengrader.sandbox.protocol import Mode
from gengrader.sandbox.selftest import SAFE_MODES, Report, choose_mode
from genserver.core.errors import invalid
from genserver.core.settings import Settings

NO_SANDBOX = Text(
    "Student code cannot be confined here. `genserver doctor` shows what failed. The container has "
    "all that the sandbox needs. For code that you trust, --unsafe-no-sandbox runs without it.",
    "이 컴퓨터에서는 학생 코드를 격리할 수 없습니다. 원인은 `genserver doctor`로 볼 수 있습니다. "
    "컨테이너에는 샌드박스에 필요한 것이 모두 들어 있습니다. 믿을 수 있는 코드만 채점한다면 "
    "--unsafe-no-sandbox로 실행할 수 있습니다.",
)
_BROKEN_PROMISE = Text("It failed this check: {promise}", "통과하지 못한 검사: {promise}")
_EXPOSED = Text(
    "Student code could read {folder}, because it lies inside {path}. Move it elsewhere.",
    "{folder} 폴더가 {path} 안에 있어 학생 코드가 읽을 수 있습니다. 다른 곳으로 옮기세요.",
)


def try_modes(settings: Settings) -> list[Report]:

    return choose_mode(SAFE_MODES if settings.sandbox == "auto" else (settings.sandbox,))


def safe_mode(settings: Settings) -> Mode | None:
    last = try_modes(settings)[-1]
    return last.mode if last.holds else None


def require_safe_mode(settings: Settings) -> Mode:
    last = try_modes(settings)[-1]
    if last.holds:
        return last.mode
    broken = [_BROKEN_PROMISE.format(promise=p) for p, kept in last.promises.items() if not kept]
    raise invalid(join([NO_SANDBOX, last.error, *broken]))


def refuse_exposed(folders: list[Path]) -> None:

    exposed = {folder: path for folder in folders if (path := exposing_path(folder))}
    if exposed:
        raise invalid(join(_EXPOSED.format(folder=f, path=path) for f, path in exposed.items()))
