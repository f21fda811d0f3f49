"""A week passes with no staff action, on a real worker and scheduler."""

from datetime import UTC, datetime, timedelta

from axe_playwright_python.sync_playwright import Axe
from django.apps import apps
from django.db import models, transaction
from playwright.sync_api import expect

from peerassess.courses.models import Event
from peerassess.grades.models import AutoRelease
from tests.factories import make_assignment, make_course, make_member
from tests.reviews.pages import url
from tests.services.servers import wait_for

# Each student's answer, and the level that reviewers give it.
CLASS = {
    "Ana Ruiz": ("It never overestimates, so no cheap goal is lost.", "Fully"),
    "Ben Adler": ("It never overestimates the cost that remains.", "Fully"),
    "Cleo Marsh": ("It looks at the cheapest node first.", "Partly"),
    "Dev Patel": ("It is very fast.", "Missing"),
}


@transaction.atomic
def let_days_pass(days):
    """The servers read the real clock, so all that the site has stored becomes that much older instead."""
    for model in apps.get_models():
        if model.__module__.startswith("peerassess.") and model._meta.app_label != "jobs":
            moments = [each.name for each in model._meta.fields if isinstance(each, models.DateTimeField)]
            if moments:
                model._base_manager.update(**{name: models.F(name) - timedelta(days) for name in moments})


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).first.click()


def set_up(staff, assignment):
    staff.goto(url("staff-setup-basics", assignment))
    days = {"Hand in by": 2.5, "Review by": 4.5, "Release grades automatically on": 6.5}
    for label, later in days.items():
        moment = datetime.now(UTC) + timedelta(later)
        staff.get_by_label(label).fill(f"{moment:%Y-%m-%dT%H:%M}")
    press(staff, "Save")
    staff.goto(url("staff-setup", assignment))
    press(staff, "Publish")
    staff.goto(url("staff-overview", assignment))
    expect(staff.get_by_text("will be released automatically")).to_be_visible()


def review(page, assignment):
    for comment in ("Say what the heuristic must never do.", "An example with three nodes would help."):
        page.goto(url("reviews", assignment))
        with page.expect_navigation():
            page.locator("form[action$='/next/'] button").first.click()
        shown = page.locator("main").inner_text()
        level = next(level for text, level in CLASS.values() if text in shown)
        for choice in page.get_by_role("radio", name=level).all():
            choice.check()
        page.get_by_label("Comment").fill(comment)
        press(page, "Finish review")
    expect(page.get_by_text("You have written all your reviews")).to_be_visible()


def test_grades_go_out_by_themselves_and_the_flagged_student_is_held_back(
    one_machine, open_page, smtp, settings
):
    site = one_machine
    site.environment["EMAIL_URL"] = f"smtp://127.0.0.1:{settings.EMAIL_PORT}"
    site.serve()

    def page_of(member):
        page = open_page(site.url)
        page.set_default_timeout(60_000)
        page.context.add_cookies([site.cookie_of(member.user)])
        return page

    course = make_course(time_zone="UTC")
    instructor = make_member(course, "instructor", email="elena@example.edu")
    assignment = make_assignment(
        course, "draft", rubric=True, reviews_required=2, helpfulness_weight=20, rating_days=1
    )
    pages = {name: page_of(make_member(course, name=name)) for name in CLASS}
    staff = page_of(instructor)
    set_up(staff, assignment)
    staff.goto("about:blank")
    staff_actions = Event.objects.filter(actor=instructor).count()

    for name, page in pages.items():
        page.goto(url("work", assignment))
        page.get_by_label("Your answer").fill(CLASS[name][0])
        page.get_by_role("button", name="Hand in", exact=True).click()
        expect(page.get_by_text("Your work is handed in")).to_be_visible(timeout=60_000)
    let_days_pass(3)
    for page in pages.values():
        review(page, assignment)
    let_days_pass(2)
    dev = pages["Dev Patel"]
    dev.goto(url("result", assignment))
    dev.get_by_text("Flag this review").first.click()
    dev.get_by_label("What is wrong with it?").first.fill("It does not say what is wrong.")
    press(dev, "Send to staff")
    expect(dev.get_by_text("Staff will look at that review")).to_be_visible()
    assert not AutoRelease.objects.exists()
    let_days_pass(2)

    (letter,) = wait_for(lambda: smtp.of("elena@example.edu"))
    assert Event.objects.filter(actor=instructor).count() == staff_actions
    auto = AutoRelease.objects.get()
    assert (auto.state, auto.obstacles) == ("released", [])
    assert auto.run.snapshot_at > auto.assignment.auto_release_at
    assert "Dev Patel: A review of their work is flagged" in letter.get_content()
    # If staff exclude that review, its writer's grade falls, so they wait too.
    held = {"Dev Patel", assignment.reviews.get(flags__isnull=False).grader.name}
    for name, page in pages.items():
        page.goto(url("result", assignment))
        expect(page.get_by_text("Yours follows when staff")).to_have_count(int(name in held))
        expect(page.get_by_text("Final grade", exact=True)).to_be_visible(visible=name not in held)

    staff.goto(url("staff-grades", assignment))
    assert set(staff.locator("#held-back li > a").all_inner_texts()) == held
    assert Axe().run(staff).response["violations"] == []
    staff.get_by_role("link", name="A review of their work is flagged").click()
    staff.locator("main table a[href*='/reviews/']").first.click()
    press(staff, "Keep the review and close the flag")
    staff.goto(url("staff-grades", assignment))
    staff.get_by_role("link", name="Release the 2 who are ready").click()
    press(staff, "Release grades")
    dev.reload()
    expect(dev.get_by_text("Final grade", exact=True)).to_be_visible()
