"""`peerassess serve` as an operator starts it, and a way for a test to share its database and broker."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from functools import cache
from http.client import HTTPConnection
from unittest import mock
from urllib.error import URLError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

import environ
import psutil
import psycopg
from django.conf import settings
from django.db import connections
from django.db.utils import ConnectionHandler
from django.middleware.csrf import CSRF_SECRET_LENGTH
from django.test import Client

from peerassess.celery import app
from peerassess.jobs.models import BackgroundProcess
from tests.services.servers import free_port, wait_for


class Serving:
    """One `peerassess serve`, with the processes that it started."""

    def __init__(self, arguments, environment, log, launcher=()):
        self.log = log
        with log.open("w") as file:
            self.process = subprocess.Popen(
                [*launcher, sys.executable, "-m", "peerassess", *arguments],
                env=environment,
                stdout=file,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    @property
    def output(self):
        return self.log.read_text()

    def family(self):
        """The living processes of its group, also those that have lost their parent."""
        found = []
        for process in psutil.process_iter():
            with suppress(OSError, psutil.Error):
                if os.getpgid(process.pid) == self.process.pid and process.status() != psutil.STATUS_ZOMBIE:
                    found.append(process)
        return found

    def web_processes(self):
        """Those that listen. The others include computations, which may end at any moment."""
        found = []
        for process in self.family():
            with suppress(psutil.Error):
                if any(each.status == psutil.CONN_LISTEN for each in process.net_connections()):
                    found.append(process)
        return found

    def process_for(self, role):
        """The living process for "runs" or "chores", or the "scheduler", once it has given a sign of life."""

        def announced():
            pids = {int(row.name.rpartition(":")[2]) for row in BackgroundProcess.objects.filter(role=role)}
            return next((process for process in self.family() if process.pid in pids), None)

        return wait_for(announced)

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.process.wait(300)


class Site:
    """Without URLs it runs on SQLite alone. It has the tests' secret key, so their sessions work there."""

    launcher = ()  # A command that starts `serve`.

    def __init__(self, folder, database_url="", redis_url=""):
        self.folder, self.port, self.servings = folder, free_port(), []
        self.url, self.needs_tables = f"http://127.0.0.1:{self.port}", True
        self.database_url = database_url or f"sqlite:///{folder / 'peerassess.sqlite3'}"
        self.broker_url = redis_url or f"sqla+sqlite:///{folder / 'broker.sqlite3'}"
        self.environment = os.environ | {
            "DJANGO_SETTINGS_MODULE": "peerassess.settings",
            "PEERASSESS_DATA": str(folder),
            "SECRET_KEY": settings.SECRET_KEY,
            "DATABASE_URL": database_url,
            "REDIS_URL": redis_url,
        }

    def use_server(self, name):
        """Gunicorn, or waitress as on Windows and macOS. It adds the pages of `tests.services.urls`."""
        self.environment |= {"DJANGO_SETTINGS_MODULE": "tests.services.settings", "TEST_WEB_SERVER": name}

    def command(self, *arguments):
        """Run `peerassess` on this site's data, to its end."""
        command = [sys.executable, "-m", "peerassess", *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, check=False)

    def migrate(self):
        """For a site with no tables yet. Migrating is slow, so a process does it once and copies that."""
        self.needs_tables = False
        server, _, name = self.database_url.rpartition("/")
        if server.startswith("sqlite"):
            shutil.copyfile(_migrated_file(), self.folder / name)
            return
        with psycopg.connect(f"{server}/postgres", autocommit=True) as admin:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
            admin.execute(f"CREATE DATABASE {name} TEMPLATE {_migrated_database(server)}")

    def launch(self, *arguments):
        log = self.folder / f"serve-{len(self.servings)}.log"
        arguments = ["serve", "--port", str(self.port), *arguments]
        self.servings.append(Serving(arguments, self.environment, log, self.launcher))
        return self.servings[-1]

    def serve(self, *arguments):
        """Start it, or with "--only" a part of it, and wait until the site answers."""
        if self.needs_tables:
            self.migrate()
        serving = self.launch(*arguments)

        def is_ready():
            assert serving.process.poll() is None, serving.output
            return "Ctrl-C" in serving.output and self.get("/healthz")

        wait_for(is_ready, ignoring=[URLError, TimeoutError])
        return serving

    def get(self, path, user=None):
        """A page's text. Any status but success raises an HTTPError."""
        headers = {"Cookie": "{name}={value}".format(**self.cookie_of(user))} if user else {}
        with build_opener(ProxyHandler({})).open(
            Request(self.url + path, headers=headers), timeout=120
        ) as page:
            return page.read().decode()

    def post(self, path, user, fields):
        """Send a form and return the status, without following a redirect."""
        token = "t" * CSRF_SECRET_LENGTH
        headers = {
            "Cookie": "{name}={value}; csrftoken={token}".format(**self.cookie_of(user), token=token),
            "Content-Type": "application/x-www-form-urlencoded",
        }
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=120)) as server:
            server.request("POST", path, urlencode(fields | {"csrfmiddlewaretoken": token}), headers)
            return server.getresponse().status

    def cookie_of(self, user):
        """A signed-in session, as Playwright's `add_cookies` takes it."""
        client = Client()
        client.force_login(user)
        cookie = client.cookies[settings.SESSION_COOKIE_NAME]
        return {"name": cookie.key, "value": cookie.value, "url": self.url}

    @contextmanager
    def shared(self):
        """Within it, this thread's models and tasks use the site's database and broker."""
        database = environ.Env.db_url_config(self.database_url)
        if self.database_url.startswith("sqlite"):
            database["OPTIONS"] = {"transaction_mode": "IMMEDIATE", "timeout": 30}
        usual, connections["default"] = (
            connections["default"],
            ConnectionHandler({"default": database})["default"],
        )
        try:
            with (
                mock.patch.dict(os.environ, CELERY_BROKER_URL=self.broker_url),
                mock.patch.object(app, "_pool", None),
                mock.patch.object(app.amqp, "_producer_pool", None),
            ):
                yield self
        finally:
            connections["default"].close()
            connections["default"] = usual

    def close(self):
        for serving in self.servings:
            with suppress(ProcessLookupError):
                os.killpg(serving.process.pid, signal.SIGKILL)
            serving.process.wait()
            print(serving.output)  # pytest shows it for a test that failed.


@cache
def _migrated_file():
    site = Site(settings.DATA_DIR / "migrated")
    site.command("migrate").check_returncode()
    return site.folder / "peerassess.sqlite3"


@cache
def _migrated_database(server):
    with psycopg.connect(f"{server}/postgres", autocommit=True) as admin:
        admin.execute("CREATE DATABASE migrated")
    Site(settings.DATA_DIR / "migrated", f"{server}/migrated").command("migrate").check_returncode()
    return "migrated"
