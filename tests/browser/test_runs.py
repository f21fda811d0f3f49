from django.urls import reverse
from playwright.sync_api import expect

from peerassess.jobs.attempts import claim_job
from peerassess.runs.schedules import start_due_runs
from tests.runs.classes import make_class

PATIENTLY = {"timeout": 60_000}


def test_the_results_page_follows_a_scheduled_run_without_being_reloaded(page_of, instructor):
    assignment, page = make_class(instructor.course), page_of(instructor)
    page.goto(reverse("staff-results", args=[assignment.public_id]))
    expect(page.get_by_role("heading", name="A calculation is about to start")).to_be_visible()

    start_due_runs()
    expect(page.get_by_text("Waiting to start.")).to_be_visible(**PATIENTLY)
    run = assignment.runs.get(kind="grading")
    attempt = claim_job("run", run.pk)
    question_run = run.question_runs.create(question=assignment.questions.get(), progress=0.4)
    expect(page.get_by_role("progressbar")).to_have_attribute("value", "40", **PATIENTLY)

    question_run.delete()
    attempt.perform()
    expect(page.get_by_role("img", name="Grades from best to weakest")).to_be_visible(**PATIENTLY)
