"""Playing the term up to today. Days pass by moving every stored time back."""

from datetime import timedelta
from operator import itemgetter
from random import Random
from time import sleep

from django.apps import apps
from django.db import models, transaction

from peerassess.demo.classwork import Classwork
from peerassess.demo.essays import EssayWithRevision
from peerassess.demo.people import enrol_students, found_course, found_writing_course
from peerassess.demo.plans import Plan, TermCalendar
from peerassess.demo.script import read_script
from peerassess.demo.team_project import TeamProject
from peerassess.demo.writing_script import read_writing_script
from peerassess.processes import spawn
from peerassess.runs.models import Run
from peerassess.runs.schedules import start_due_runs


def play_term() -> None:
    with transaction.atomic():
        plans = _play_until_today()
    _compute_due_runs()
    for plan in plans:
        plan.release()


def _play_until_today() -> list[Plan]:
    script, writing, random = read_script(), read_writing_script(), Random(0)
    instructor = found_course(script)
    students = enrol_students(instructor, script, random)
    writing_instructor, writers = found_writing_course(writing.name, instructor, students)
    plans: list[Plan] = [
        *(Classwork(each, instructor, students, random) for each in script.assignments),
        EssayWithRevision(writing.essay, writing_instructor, writers, Random(1)),
        TeamProject(writing.project, writing_instructor, writers, Random(2)),
    ]
    steps = sorted((step for plan in plans for step in plan.steps() if step[0] <= 0), key=itemgetter(0))
    day = steps[0][0]
    for plan in plans:
        plan.set_up(TermCalendar(instructor.course.zone, day))
    for next_day, act in steps:
        _let_pass(timedelta(days=next_day - day))
        day = next_day
        act()
    _let_pass(timedelta(days=-day))
    return plans


def _let_pass(span: timedelta) -> None:
    for model in apps.get_models() if span else ():
        names = [field.name for field in model._meta.fields if isinstance(field, models.DateTimeField)]
        if names:
            model._base_manager.update(**{name: models.F(name) - span for name in names})


def _compute_due_runs() -> None:
    start_due_runs()
    worker = spawn("peerassess.cli.services.worker", "runs", 2)
    try:
        while worker.is_alive() and Run.objects.active().exists():
            sleep(0.2)
    finally:
        worker.kill()
        worker.join()
    if run := Run.objects.exclude(state=Run.State.FINISHED).first():
        raise RuntimeError(f"{run} did not finish. {run.error}")
