"""Throwaway sites, started as an operator would, each with a course in it."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from benchmarks.load.course import Course, make_class, sign_in_class
from tests.services.servers import Postgres, Redis
from tests.services.site import Site

SERVERS = {
    "waitress": "peerassess.cli.web_server.with_waitress",
    "gunicorn": "peerassess.cli.web_server.with_gunicorn",
    "granian": "benchmarks.load.with_granian",
}
ERRORS_SHOWN = 5


class Sites:
    """The course of each size is made once, as a file in `folder`, and every site starts from a copy."""

    def __init__(self, folder: Path, postgres: Postgres) -> None:
        self.folder, self.postgres, self.templates = folder, postgres, set()

    def course_file(self, size: int, *, on_sqlite: bool = False) -> Path:
        file = self.folder / f"{size}.{'sqlite3' if on_sqlite else 'dump'}"
        if not file.exists():
            with TemporaryDirectory() as folder:
                site = Site(Path(folder), "" if on_sqlite else self.postgres.new_database())
                site.command("migrate").check_returncode()
                with site.shared():
                    make_class(size)
                if on_sqlite:
                    shutil.copyfile(site.folder / "peerassess.sqlite3", file)
                else:
                    self._call(
                        "pg_dump", "--format=custom", "--compress=0", "--file", file, site.database_url
                    )
        return file

    @contextmanager
    def running(
        self, size: int, acting: int, *options: str, on_sqlite: bool = False, server: str | None = None
    ) -> Iterator[tuple[Site, Course]]:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(TemporaryDirectory(prefix="peerassess-load-")))
            if on_sqlite:
                site = Site(folder)
                shutil.copyfile(self.course_file(size, on_sqlite=True), folder / "peerassess.sqlite3")
            else:
                redis = Redis(folder)
                stack.callback(redis.stop)
                site = Site(folder, self._copied_database(size), redis.url)
            site.needs_tables = False
            site.environment |= {"DJANGO_SETTINGS_MODULE": "benchmarks.load.settings"}
            site.environment |= {"LOAD_WEB_SERVER": SERVERS[server]} if server else {}
            stack.callback(_close_quietly, site)
            with site.shared():
                course = sign_in_class(acting)
            site.serve(*options)
            yield site, course

    def _copied_database(self, size: int) -> str:
        template, copy = f"course{size}", f"copy{next(self.postgres.numbers)}"
        with psycopg.connect(self.postgres.url(), autocommit=True) as admin:
            if template not in self.templates:
                admin.execute(f"CREATE DATABASE {template}")
                self._call(
                    "pg_restore", "--jobs=2", "--dbname", self.postgres.url(template), self.course_file(size)
                )
                self._call("vacuumdb", "--analyze", "--quiet", self.postgres.url(template))
                self.templates.add(template)
            admin.execute(f"CREATE DATABASE {copy} TEMPLATE {template} STRATEGY FILE_COPY")
        return self.postgres.url(copy)

    def _call(self, program: str, *arguments: object) -> None:
        subprocess.run([self.postgres.programs / program, *map(str, arguments)], check=True)


def _close_quietly(site: Site) -> None:
    with redirect_stdout(StringIO()) as log:
        site.close()
    for line in [line for line in log.getvalue().splitlines() if '"level": "ERROR"' in line][:ERRORS_SHOWN]:
        print(line)
