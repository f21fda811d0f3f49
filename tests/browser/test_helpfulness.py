"""A reviewer writes what is asked for, and an author rates it and replies."""

from datetime import timedelta

from axe_playwright_python.sync_playwright import Axe
from django.utils import timezone
from playwright.sync_api import expect

from peerassess.assignments.models import Assignment
from peerassess.reviews.asked_comments import set_prompts
from tests.factories import make_assignment, make_course, make_member, make_review, make_submission
from tests.reviews.pages import url


def passes_axe(page):
    return Axe().run(page).response["violations"] == []


def test_from_asking_for_comments_to_the_reply(page_of):
    course = make_course()
    settings = {"min_comment_words": 12, "asks_criterion_comments": True, "helpfulness_weight": 50}
    assignment = make_assignment(course, "reviewing", rubric=True, reviews_required=1, **settings)
    set_prompts(assignment.questions.get(), ["What is the strongest point?"])
    author, reviewer, idler = (make_member(course, name=name) for name in ("Ada Okoye", "Ben Lind", "Cy Ito"))
    work = make_submission(assignment, author)
    make_submission(assignment, reviewer)
    make_review(work, idler, comment="")

    page = page_of(reviewer)
    page.goto(url("reviews", assignment))
    page.get_by_role("button", name="Start reviewing").click()
    for level in page.get_by_role("radio", name="Partly").all():
        level.check()
    page.get_by_label("Your comment on “Correctness”").fill("True, true and true.")
    page.get_by_label("Your comment on “Clarity”").fill("Too short.")
    page.get_by_label("What is the strongest point?").fill("It names the property.")
    expect(page.locator("#words-needed")).to_contain_text("So far: 8.")
    assert passes_axe(page)
    page.get_by_role("button", name="Finish review").click()
    expect(page.get_by_role("alert").first).to_contain_text("this one would have 8")
    page.get_by_label("Anything else").fill("Say why that makes the search optimal.")
    expect(page.locator("#words-needed")).to_contain_text("That is enough words.")
    page.get_by_role("button", name="Finish review").click()
    expect(page.get_by_text("Your review is saved")).to_be_visible()

    Assignment.objects.update(review_by=timezone.now() - timedelta(minutes=1))
    own = page_of(author)
    own.goto("/")
    own.get_by_role("link", name="Read and rate").click()
    expect(own.get_by_role("heading", name="rate 1 review")).to_be_visible()
    own.get_by_role("button", name="Very helpful").click()
    own.get_by_text("Reply to the reviewer").click()
    own.get_by_label("What helped, or what would have?").fill("I had missed that step.")
    assert passes_axe(own)
    own.get_by_role("button", name="Save reply").click()
    expect(own.get_by_text("You replied: I had missed that step.")).to_be_visible()

    staff = page_of(make_member(course, "instructor"))
    for route in ("staff-overview", "staff-grades-release", "staff-setup-reviewing", "staff-reviews"):
        staff.goto(url(route, assignment))
        assert passes_axe(staff)
    staff.get_by_role("link", name="Ben Lind").click()
    expect(staff.get_by_role("button", name="Remove the reply")).to_be_visible()
    assert passes_axe(staff)

    Assignment.objects.update(review_by=timezone.now() - timedelta(hours=23), released_at=timezone.now())
    page.reload()
    expect(page.get_by_text("Their reply: I had missed that step.")).to_be_visible()
    assert passes_axe(page)
