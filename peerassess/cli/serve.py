"""`peerassess serve`. The settings are loaded late, because the address goes into the environment first."""

import os
import socket
import sys
from collections.abc import Callable, Collection
from contextlib import ExitStack
from importlib import import_module

import click
import psutil
from django.conf import settings
from django.core.management import call_command
from django.db import connection

from peerassess.cli.site import open_site
from peerassess.cli.supervisor import Service, supervise

ROLES = ("web", "worker", "scheduler")
EVERY_ADDRESS = ("0.0.0.0", "::")
SERVICES = "peerassess.cli.services"
MOST_PROCESSES_BY_DEFAULT = 8


def one_for_each_core() -> int:
    if sys.platform == "win32":
        return 1  # There, a process may hang on a connection that another has accepted first.
    from joblib import cpu_count  # Unlike Python's own, it heeds a container's limit. It is slow to import.

    return min(cpu_count(), MOST_PROCESSES_BY_DEFAULT)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option("--only", type=click.Choice(ROLES), help="Start this alone. Only the web server migrates.")
@click.option(
    "--processes",
    type=click.IntRange(1, 64),
    default=one_for_each_core,
    envvar="WEB_PROCESSES",
    show_default="one for each core, up to 8",
    help="Web processes.",
)
@click.option(
    "--runs", type=click.IntRange(1, 64), default=2, show_default=True, help="Computations at the same time."
)
def serve(host: str, port: int, only: str | None, processes: int, runs: int) -> None:
    """Migrate the database, then run the web server, the workers and the scheduler until stopped."""
    run_site(
        host, port, roles=[only] if only else ROLES, processes=processes, runs=runs, prepare=_invite_admin
    )


def run_site(
    host: str,
    port: int,
    *,
    prepare: Callable[[], str],
    roles: Collection[str] = ROLES,
    processes: int = 1,
    runs: int = 2,
) -> None:
    """Serve until Ctrl-C or SIGTERM. Every process gets this one's environment.

    `prepare` is called once the database is migrated, and returns what to say after the address.
    """
    with ExitStack() as stack:
        services, greeting = [], f"peerassess is running its {' and '.join(roles)}."
        if "web" in roles:
            listener = stack.enter_context(_listen(host, port))
            _follow_address(host, port)
        if "worker" in roles:
            services.append(Service("worker for runs", f"{SERVICES}.worker", ("runs", runs)))
            services.append(Service("worker for short tasks", f"{SERVICES}.worker", ("chores", 5)))
        if "scheduler" in roles:
            services.append(Service("scheduler", f"{SERVICES}.scheduler"))

        _connect()
        if "web" in roles:
            services += import_module(settings.WEB_SERVER).web_services(listener, processes)
            call_command("migrate", verbosity=0, interactive=False)
            greeting = f"peerassess is at {os.environ['SITE_URL']}\n{prepare()}".strip()
        connection.close()
        supervise(services, f"{greeting}\nStop it with Ctrl-C.")


def _invite_admin() -> str:
    from peerassess.accounts.administration import first_admin_link

    link = first_admin_link()
    return f"Create the first admin at {link}" if link else ""


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise click.ClickException(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port or --host."
        ) from None


def _follow_address(host: str, port: int) -> None:
    if host in EVERY_ADDRESS:
        host = socket.gethostname()
        own = [
            each for card in psutil.net_if_addrs().values() for each in card if each.family == socket.AF_INET
        ]
        os.environ.setdefault("ALLOWED_HOSTS", ",".join(each.address for each in own))
    if not os.environ.get("SITE_URL"):
        os.environ["SITE_URL"] = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _connect() -> None:
    open_site()
    if settings.REQUEST_TIMEOUT < 1:
        raise click.ClickException("REQUEST_TIMEOUT is a number of seconds, and must be at least 1.")
    from peerassess.jobs.broker import queue_lengths

    if queue_lengths() is None:
        click.echo("Redis cannot be reached, so runs and mail will wait for it. Check REDIS_URL.", err=True)
