"""Keeping the site's processes running, and stopping them together."""

import signal
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from time import monotonic

import click

from peerassess.processes import spawn

MAX_RESTARTS_A_MINUTE = 3
SECONDS_TO_STOP = 8.0  # Docker waits ten.


@dataclass(frozen=True)
class Service:
    name: str
    function: str
    arguments: tuple[object, ...] = ()


class Child:
    def __init__(self, service: Service) -> None:
        self.service = service
        self.process = spawn(service.function, *service.arguments)
        self.restarts: list[float] = []

    def revive(self) -> None:
        ended = f"The {self.service.name} ended with status {self.process.exitcode}"
        self.restarts = [moment for moment in self.restarts if moment > monotonic() - 60]
        if len(self.restarts) >= MAX_RESTARTS_A_MINUTE:
            raise click.ClickException(f"{ended}, and keeps doing so. Stopping; the log above may say why.")
        click.echo(f"{ended}. Starting it again.", err=True)
        self.restarts.append(monotonic())
        self.process = spawn(self.service.function, *self.service.arguments)


def supervise(services: Sequence[Service], greeting: str) -> None:
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    children: list[Child] = []
    try:
        children.extend(Child(service) for service in services)
        click.echo(greeting)
        while not stopping.wait(0.5):
            for child in children:
                if not child.process.is_alive():
                    child.revive()
    finally:
        _stop(children)


def _stop(children: Sequence[Child]) -> None:
    for child in children:
        child.process.terminate()
    deadline = monotonic() + SECONDS_TO_STOP
    for child in children:
        child.process.join(max(0, deadline - monotonic()))
        child.process.kill()
        child.process.join()
