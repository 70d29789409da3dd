"""The command that checks this machine."""

import sys

import click

from gengrader.core.text import Text
from genserver.cli.options import data_option
from genserver.cli.terminal import show_check
from genserver.core.errors import invalid
from genserver.core.language import LANGUAGE, say
from genserver.core.settings import load_settings
from genserver.ops.checks import Finding
from genserver.ops.doctor import check_set_up
from genserver.ops.sandbox_mode import NO_SANDBOX, try_modes

_MODES = {
    "landlock": Text("Sandbox with Landlock and seccomp", "Landlock과 seccomp를 쓰는 샌드박스"),
    "seccomp": Text("Sandbox with seccomp alone", "seccomp만 쓰는 샌드박스"),
}


@click.command()
@data_option
def doctor() -> None:

    settings = load_settings()
    reports = try_modes(settings)
    for report in reports:
        click.secho(_MODES[report.mode].pick(LANGUAGE), bold=True)
        if report.error:
            show_check(False, report.error)
        for promise, is_kept in report.promises.items():
            show_check(is_kept, promise)
    click.secho(say("Set-up", "설정"), bold=True)
    findings = list(map(_shown, check_set_up(settings)))
    if not reports[-1].holds:
        raise invalid(NO_SANDBOX)
    if any(finding.verdict == "fail" for finding in findings):
        sys.exit(1)
    click.echo(
        say("Ready to grade, in the mode `{}`.", "`{}` 모드로 채점할 수 있습니다.").format(
            reports[-1].mode
        )
    )


def _shown(finding: Finding) -> Finding:
    words = finding.words.pick(LANGUAGE).replace("\n", "\n" + " " * 8)
    if finding.verdict == "note":
        click.echo(f"  {click.style('note', fg='yellow')}  {words}")
    else:
        show_check(finding.verdict == "ok", words)
    return finding
