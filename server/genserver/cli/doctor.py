"""The command that checks this machine."""

import sys
from typing import TYPE_CHECKING

import click

from gengrader.text import Text, join
from genserver.app.sandbox_mode import NO_SANDBOX, refuse_exposed, try_modes
from genserver.cli.options import (
    data_option,
    load_settings,
    open_database,
    own_course,
)
from genserver.cli.terminal import LANGUAGE, say, show_check
from genserver.core.errors import AppError, invalid

if TYPE_CHECKING:
    from genserver.core.settings import Settings
    from genserver.ops.checks import Finding

_MODES = {
    "landlock": Text("Sandbox with Landlock and seccomp", "Landlock과 seccomp를 쓰는 샌드박스"),
    "seccomp": Text("Sandbox with seccomp alone", "seccomp만 쓰는 샌드박스"),
}
_UNREADABLE = Text(
    "{file} cannot be read, so backups lack it. Make it readable with `chmod a+rX`.",
    "읽을 수 없어 백업에서 빠집니다: {file}. `chmod a+rX`로 읽기 권한을 주세요.",
)
_LOADED = Text("assignments load: {ids}", "불러온 과제: {ids}")
_MEND_ASSIGNMENT = Text(
    "Mend it until `genserver verify` passes, then restart the server.",
    "`genserver verify`를 통과하도록 고친 뒤 서버를 다시 시작하세요.",
)


@click.command(
    help=say(
        "Try each guard of the sandbox on this machine, and check the set-up.",
        "이 컴퓨터에서 샌드박스의 보호 장치를 하나씩 시험하고 설정을 점검합니다.",
    )
)
@data_option
def doctor() -> None:
    from genserver.ops import checks
    from genserver.ops.oidc_check import check_campus_sign_in

    settings = load_settings()
    reports = try_modes(settings)
    for report in reports:
        click.secho(_MODES[report.mode].pick(LANGUAGE), bold=True)
        if report.error:
            show_check(False, report.error)
        for promise, is_kept in report.promises.items():
            show_check(is_kept, promise)
    click.secho(say("Set-up", "설정"), bold=True)
    database = checks.check_database(settings)
    is_sound = database.verdict == "ok"
    findings = [
        _shown(database),
        *map(_shown, checks.check_disk(settings.data) if settings.data.is_dir() else []),
        *map(_shown, _check_course(settings) if is_sound else []),
        _shown(checks.check_backups(settings)),
        _shown(checks.check_mail(settings)),
        *map(
            _shown,
            [check_campus_sign_in(settings, has_database=is_sound)] if settings.oidc_issuer else [],
        ),
        _shown(checks.check_address(settings.public_url)),
    ]
    if not reports[-1].holds:
        raise invalid(NO_SANDBOX)
    if any(finding.verdict == "fail" for finding in findings):
        sys.exit(1)
    click.echo(
        say("Ready to grade, in the mode `{}`.", "`{}` 모드로 채점할 수 있습니다.").format(
            reports[-1].mode
        )
    )


def _check_course(settings: "Settings") -> list["Finding"]:
    from genserver.db.backup_file import course_files, is_readable
    from genserver.features.catalog import checked_catalog, course_folders, faults_in
    from genserver.ops.checks import Finding

    try:
        folders = course_folders(own := own_course(open_database()))
        refuse_exposed([settings.data, *folders])
        catalog = checked_catalog(folders)
    except AppError as refusal:
        return [Finding("fail", refusal.message)]
    files = course_files(own, settings.data.resolve()) if own else []
    working = ", ".join(id for id, listing in catalog.items() if not listing.fault)
    return [
        Finding("ok", _LOADED.format(ids=working)),
        *(Finding("fail", join([fault, _MEND_ASSIGNMENT])) for fault in faults_in(catalog)),
        *(Finding("fail", _UNREADABLE.format(file=f)) for f in files if not is_readable(f)),
    ]


def _shown(finding: "Finding") -> "Finding":
    words = finding.words.pick(LANGUAGE).replace("\n", "\n" + " " * 8)
    if finding.verdict == "note":
        click.echo(f"  {click.style('note', fg='yellow')}  {words}")
    else:
        show_check(finding.verdict == "ok", words)
    return finding
