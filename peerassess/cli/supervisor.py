"""Keeping the site's processes running, and stopping them together."""

import signal
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic, sleep

import click

from peerassess.processes import spawn

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
SECONDS_BETWEEN_STARTS = 5.0
SECONDS_TO_STOP = 8.0  # Docker waits ten.


@dataclass(frozen=True)
class Service:
    name: str
    function: str
    arguments: tuple[object, ...] = ()


class Child:
    def __init__(self, service: Service) -> None:
        self.service = service
        self._start()

    def keep_alive(self) -> None:
        """It never gives up: a worker that keeps dying must not take the students' pages with it."""
        if not self.process.is_alive() and monotonic() > self.started_at + SECONDS_BETWEEN_STARTS:
            status = self.process.exitcode
            click.echo(f"The {self.service.name} ended with status {status}. Starting it again.", err=True)
            self._start()

    def _start(self) -> None:
        self.process = spawn(self.service.function, *self.service.arguments)
        self.started_at = monotonic()


def supervise(services: Sequence[Service], greeting: str) -> None:
    children: list[Child] = []
    try:
        with suppress(KeyboardInterrupt):
            for number in STOP_SIGNALS:
                signal.signal(number, signal.default_int_handler)
            children.extend(Child(service) for service in services)
            click.echo(greeting)
            while True:
                sleep(0.5)
                for child in children:
                    child.keep_alive()
    finally:
        _stop(children)


def _stop(children: Sequence[Child]) -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    for child in children:
        child.process.terminate()
    deadline = monotonic() + SECONDS_TO_STOP
    for child in children:
        child.process.join(max(0, deadline - monotonic()))
        child.process.kill()
        child.process.join()
