"""Prints both error rates of the search for similar work, and how its time grows, as Markdown."""

import statistics
import time
from collections import Counter

import click

from benchmarks.similarity.classes import SUBJECTS, errors, listed, simulate
from benchmarks.similarity.disguises import STRENGTHS

# A class's size, its copies, how many such classes, and whether its writers have habits of their own.
_CLASSES = ((300, 30, 10, True), (300, 30, 10, False), (20, 2, 100, True), (5, 1, 200, True))
_COLUMNS = (*STRENGTHS, "own", "textbook", "all", "honest", "own words")


@click.command()
@click.option("--first-seed", default=1000, help="The thresholds were set on seeds below 1000.")
@click.option("--no-timing", is_flag=True)
def main(first_seed: int, no_timing: bool) -> None:
    click.echo(f"| Work | Class | {' | '.join(_COLUMNS)} |\n{'|---' * (2 + len(_COLUMNS))}|")
    for size, copies, classes, has_habits in _CLASSES:
        for subject in SUBJECTS:
            counts: Counter[str] = Counter()
            for seed in range(first_seed, first_seed + classes):
                counts += errors(
                    subject, simulate(subject, size, copies, seed, has_habits=has_habits)
                )
            shares = [f"{counts[f'{it} listed'] / counts[it]:.1%}" for it in _COLUMNS]
            click.echo(
                f"| {subject} | {size}{'' if has_habits else ', no habits'} | {' | '.join(shares)} |"
            )
    for subject in () if no_timing else SUBJECTS:
        small, large = (_seconds(subject, size, first_seed) for size in (300, 3000))
        click.echo(f"\n{subject}: {small:.2f} s and {large:.2f} s, {large / small:.1f} times")


def _seconds(subject: str, size: int, seed: int) -> float:
    work = [student.files for student in simulate(subject, size, size // 10, seed)]
    times = []
    for _ in range(3):
        start = time.process_time()
        listed(subject, work)
        times.append(time.process_time() - start)
    return statistics.median(times)


if __name__ == "__main__":
    main()
