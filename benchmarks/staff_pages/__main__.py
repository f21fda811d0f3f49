import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.staff_pages.site import large_course
from benchmarks.staff_pages.targets import SIZES, PageCost, Size, faults_of


def measure(size: Size, only: tuple[str, ...], rounds: int, folder: Path, keep: bool) -> dict[str, PageCost]:
    with large_course(*size, folder, keep) as course:
        from benchmarks.staff_pages.costs import costs_in

        costs, unit = costs_in(course, only, rounds)
    click.echo(f"{size[0]:,} students, {size[1]} questions: the minimal page takes {1000 * unit:.1f} ms.")
    return costs


def report(pages: dict[str, dict[Size, PageCost]], sizes: tuple[Size, ...]) -> None:
    click.echo(f"\n{'CPU, in minimal pages':60}" + "".join(f"{f'{n} x {q}':>10}" for n, q in sizes))
    for name, by_size in sorted(pages.items(), key=lambda page: -max(page[1].values()).cost):
        cells = "".join(f"{by_size[size].cost:10.0f}" if size in by_size else " " * 10 for size in sizes)
        label = f"{name}, a download" if max(by_size.values()).is_download else name
        click.echo(f"{label:60}{cells}  {', '.join(faults_of(by_size))}")


@click.command()
@click.option(
    "--size", "sizes", type=(int, int), multiple=True, default=SIZES, help="Students and questions."
)
@click.option("--only", multiple=True, help="A part of the routes' names.")
@click.option("--rounds", default=2, type=click.IntRange(1), help="The quickest counts.")
@click.option(
    "--keep", type=click.Path(file_okay=False, path_type=Path), help="Keeps the courses for the next time."
)
def main(sizes: tuple[Size, ...], only: tuple[str, ...], rounds: int, keep: Path | None) -> None:
    """The CPU time of every staff page, as a multiple of a minimal signed-in page's.

    Each course lives in a database of its own: SQLite or, with TEST_DATABASE_URL, one on that PostgreSQL
    server, which must run on this Linux machine so that its time can be counted. The exit status is 1 if a
    page grows faster than its data, or costs over 150 with 3,000 students and 3 questions.
    """
    pages: dict[str, dict[Size, PageCost]] = {}
    with TemporaryDirectory(prefix="peerassess-staff-pages-") as throwaway:
        for size in sizes:
            with ProcessPoolExecutor(1) as process:
                work = process.submit(measure, size, only, rounds, keep or Path(throwaway), bool(keep))
                for name, cost in work.result().items():
                    pages.setdefault(name, {})[size] = cost
    report(pages, sizes)
    sys.exit(1 if any(map(faults_of, pages.values())) else 0)


if __name__ == "__main__":
    main()
