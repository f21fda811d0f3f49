"""What the workers and the scheduler that `serve` starts do."""

import signal
import socket

from celery import signals

from peerassess.celery import app


def worker(queue: str, threads: int) -> None:
    # Celery takes over Ctrl-C as it starts, but `serve` decides when its processes stop.
    signals.worker_ready.connect(lambda **_: signal.signal(signal.SIGINT, signal.SIG_IGN), weak=False)
    app.Worker(
        hostname=f"{queue}@{socket.gethostname()}",
        queues=[queue],
        concurrency=threads,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


def scheduler() -> None:
    app.Beat(quiet=True, redirect_stdouts=False).run()
