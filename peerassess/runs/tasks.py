from typing import Any

from celery import signals

from peerassess.celery import app
from peerassess.runs import attempts, broker, pulses, schedules, supervision
from peerassess.runs.models import Pulse


# Not acknowledged late: if Redis were down at that moment, the worker would lose the run's slot for good.
@app.task
def work_on_run(run_id: int) -> None:
    supervision.take_on(run_id)


@app.task
def sweep_runs() -> None:
    attempts.recover_runs()
    schedules.start_due_runs()


@app.task
def tidy_up() -> None:
    attempts.discard_abandoned_results()
    broker.delete_delivered_messages()
    pulses.delete_old_pulses()


@signals.celeryd_after_setup.connect
def announce_worker(instance: Any, **details: Any) -> None:
    pulses.keep_pulsing(queue for queue in broker.QUEUES if queue in instance.app.amqp.queues.consume_from)


@signals.beat_init.connect
def announce_scheduler(**details: Any) -> None:
    pulses.keep_pulsing([Pulse.Job.SCHEDULER])


@signals.worker_shutting_down.connect
def hand_back_runs(**details: Any) -> None:
    supervision.worker_is_stopping.set()
