from django.test import override_settings
from django.urls import reverse
from django.utils import timezone

from peerassess.courses.lifecycle import set_archived
from peerassess.courses.mail import Letter, queue_letters
from peerassess.courses.models import Course
from peerassess.grades.releasing.releases import MAX_STUDENTS_AT_ONCE
from peerassess.groups.models import Workspace
from peerassess.jobs.attempts import send_job
from peerassess.jobs.kinds import job_kinds
from peerassess.jobs.models import Job
from peerassess.runs.control import cancel_run, retry_run, start_run
from peerassess.runs.models import ClusterPlacement, QuestionRun, Run
from peerassess.runs.schedules import add_schedule
from peerassess.workflows.purge import request_purge
from tests.factories import make_member, make_user
from tests.grades.classes import release
from tests.runs.classes import score_by_staff
from tests.services.observing import assert_graded_once, computations, ended, loaded_by, quiet_class
from tests.services.servers import wait_for


def test_a_long_run_delays_neither_mail_nor_schedules(campus):
    assignment = quiet_class()
    with campus.runs_lasting() as until_reached:
        long_run = start_run(quiet_class(), "grading")
        until_reached()
        with override_settings(SENDS_MAIL=True):
            queue_letters(
                [
                    Letter(
                        "key", make_member(assignment.course, email="ana@example.edu"), "Not kept waiting", ""
                    )
                ]
            )
        add_schedule(assignment, "grading", timezone.now())

        wait_for(lambda: "Not kept waiting" in campus.mail)
        scheduled = wait_for(assignment.runs.first)
        assert Run.objects.get(pk=long_run.pk).state == "running"
    assert_graded_once(long_run)
    assert_graded_once(scheduled)


def test_questions_to_group_spread_over_several_workers(campus):
    second = campus.launch("--only", "worker", "--runs", "1")
    workers = [serving.process_for("runs") for serving in (campus.roles["worker"], second)]
    with campus.runs_lasting():
        run = start_run(quiet_class(questions=5), "clustering")
        wait_for(lambda: run.question_runs.filter(state=QuestionRun.State.TAKEN).count() == 2)
        assert [len(computations(worker)) for worker in workers] == [1, 1]
    run = ended(run)
    assert (run.state, run.attempt, ClusterPlacement.objects.filter(cluster__run=run).count()) == (
        "finished",
        1,
        60,
    )
    # Suggestions follow a grouping, and would take the one worker from the next test.
    questions = run.assignment.questions.all()
    wait_for(lambda: Workspace.objects.filter(question__in=questions, run=run).count() == 5)
    wait_for(lambda: not job_kinds()["suggestions"].due().exists())
    second.stop()


def test_cancelling_kills_the_computation_and_retrying_starts_another(campus):
    worker = campus.roles["worker"].process_for("runs")
    with campus.runs_lasting() as until_reached:
        run = start_run(quiet_class(), "grading")
        until_reached()
        assert computations(worker)
        cancel_run(run)
        wait_for(lambda: not computations(worker))
    assert ended(run).state == "cancelled"
    retry_run(run)
    assert_graded_once(run, attempts=2)


def test_a_worker_that_is_stopped_hands_its_run_back(campus):
    with campus.runs_lasting() as until_reached:
        run = start_run(quiet_class(), "grading")
        until_reached()
        assert campus.roles["worker"].stop() == 0
    run.refresh_from_db()
    assert (run.state, Job.objects.get(kind="run", subject_id=run.pk).setbacks) == ("queued", 0)
    campus.restore()
    assert_graded_once(run, attempts=2)


def test_workers_release_a_big_class_and_purge_its_course(campus):
    assignment = quiet_class(size=MAX_STUDENTS_AT_ONCE + 1, words=2)
    instructor = make_member(assignment.course, "instructor")
    ended(start_run(assignment, "grading"))

    assert release(instructor, assignment).state == "under-way"
    finished = wait_for(assignment.releases.filter(state="finished").first)
    assert finished.grades.filter(is_current=True, author__isnull=False).count() == MAX_STUDENTS_AT_ONCE + 1

    set_archived(instructor, True)
    request_purge(make_user(is_admin=True), assignment.course)
    wait_for(lambda: not Course.objects.filter(pk=assignment.course_id).exists())


def test_an_error_in_a_run_is_logged_without_what_it_quotes(campus):
    run = quiet_class().runs.create(kind="grading", method="a private answer")
    send_job("run", run.pk)
    assert "met an error (ValueError)" in ended(run).error
    log = campus.roles["worker"].output
    assert '"error": "ValueError"' in log
    assert "a private answer" not in log


def test_web_processes_load_neither_scikit_learn_nor_torch(campus):
    assignment = quiet_class()
    instructor, key = make_member(assignment.course, "instructor"), assignment.public_id
    score_by_staff(instructor, assignment, [2, 9, 4, 9, 5])
    runs = [ended(start_run(assignment, kind)) for kind in ("grading", "clustering")]
    pages = [reverse(name, args=[key]) for name in ("staff-results", "staff-runs", "staff-setup-methods")]
    pages += [reverse("staff-runs-run", args=[key, run.pk]) for run in runs]
    assert "Purity" in [campus.get(page, instructor.user) for page in pages][-1]

    assert loaded_by(campus.roles["web"].family(), "numpy", "sklearn", "torch") == ["numpy"]
