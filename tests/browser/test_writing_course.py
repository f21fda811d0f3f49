"""A writing course by clicking alone: a Word draft, comments on passages, ratings, a graded revision."""

import re
from datetime import timedelta

import time_machine
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from peerassess.runs.schedules import start_due_runs
from tests.browser.test_accessibility import LOOKS, faults_of
from tests.browser.test_whole_loop import follow, press
from tests.factories import make_member
from tests.jobs.helpers import work_off
from tests.reviews.pages import url
from tests.submissions.files import word

# What each student argues for, and the level that their revised essay earns. The best comes first.
CLASS = {
    "Ana Ruiz": ("trams", "Excellent"),
    "Ben Adler": ("bicycles", "Good"),
    "Cleo Marsh": ("ferries", "Weak"),
}
VAGUE, EXACT = "Everybody agrees with this.", "A survey of 900 residents found that two thirds agree."
NOTE = "I replaced the sweeping claim with a survey, as my reviewers asked."


def attach_essay(page, name, evidence):
    essay = word(f"An essay by {name}", f"Our city needs more {CLASS[name][0]}.", evidence, author=name)
    file = {"name": "essay.docx", "mimeType": "application/octet-stream", "buffer": essay}
    with page.expect_response(re.compile("/attachments/$")):
        page.get_by_label("Attach files").set_input_files(file)
    expect(page.get_by_text("We hide that from reviewers")).to_be_visible()
    expect(page.locator(".upload")).to_have_count(0)


def open_review(page):
    """Returns whose work it is, which the page tells only by its topic."""
    page.get_by_role("button", name=re.compile("Start reviewing|Start the next")).click()
    expect(page.get_by_role("button", name="Finish review")).to_be_visible()
    author = next(name for name, (topic, _level) in CLASS.items() if topic in page.content())
    assert not any(part in page.content() for part in author.split())
    return author


def finish_review(page, topic, stage):
    page.get_by_label("What is the strongest part").fill(f"The {stage} takes a clear stand on {topic}.")
    page.get_by_label("Which one change").fill(f"Say in the next {stage} who would pay for the {topic}.")
    press(page, "Finish review")
    expect(page.get_by_text("Your review is saved")).to_be_visible()


def comment_on_drafts(page):
    for _ in range(len(CLASS) - 1):
        topic = CLASS[open_review(page)][0]
        page.locator(".attachment").get_by_text(VAGUE).select_text()
        press(page, "Comment")
        page.get_by_label("Your comment on this passage").fill(f"Who says so about {topic}? Give a source.")
        expect(page.locator(".comment").get_by_text("Saved", exact=True)).to_be_visible()
        finish_review(page, topic, "draft")


def rate_reviews(page):
    for number in range(len(CLASS) - 1):
        best = (
            page.get_by_role("group", name="How helpful was this review?")
            .nth(number)
            .get_by_role("button")
            .last
        )
        best.click()
        expect(best).to_have_attribute("aria-pressed", "true")


def grade_revisions(page):
    for _ in range(len(CLASS) - 1):
        topic, level = CLASS[open_review(page)]
        expect(page.get_by_text(NOTE)).to_be_visible()
        for summary in ("Comments on the earlier version", "What was changed", "The earlier version"):
            page.locator("summary", has_text=re.compile(rf"^\s*{summary}")).click()
        expect(page.locator(".earlier-comment", has_text="Give a source.")).to_have_count(len(CLASS) - 1)
        expect(page.locator(".changes ins").first).to_contain_text("A survey of 900")
        expect(page.locator(".revision .attachment")).to_contain_text(VAGUE)
        for choice in page.get_by_role("radio", name=re.compile(f"^{level}")).all():
            choice.check()
        finish_review(page, topic, "revision")


def assert_accessible(page):
    """For the pages that the tour of every route does not see in this state."""
    page.evaluate(Axe().axe_script)
    for scheme, width in reversed(LOOKS):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        assert list(faults_of(page)) == []


def later_than(moment):
    return time_machine.travel(moment + timedelta(minutes=1))


def test_a_draft_gets_feedback_and_its_revision_a_grade(course, instructor, page_of):
    students = {name: make_member(course, name=name) for name in CLASS}

    def home_pages():
        """Signed in afresh, since weeks go by."""
        pages = {name: page_of(student) for name, student in students.items()}
        for page in pages.values():
            page.on("dialog", lambda dialog: dialog.accept())
            page.goto("/")
        return pages.items()

    staff = page_of(instructor)
    staff.goto(f"/staff/courses/{course.public_id}/assignments/new/?purpose=essay")
    staff.get_by_label("Title").fill("Getting around")
    staff.get_by_label("Reviews by each student").fill("2")
    staff.get_by_label("Different words that a review must have").fill("10")
    press(staff, "Create assignment")
    press(staff, "Publish")
    follow(staff, "Getting around (revision)", "Set-up", "Reviewing")
    staff.get_by_label("Ask the draft's reviewers again").check()
    press(staff, "Save")
    follow(staff, "Questions")
    press(staff, "Publish")
    expect(staff.get_by_text("Ready to open")).to_be_visible()
    draft, revision = course.assignments.all()

    # Everybody finishes early, so the first round needs no deadline.
    pages = home_pages()
    for name, page in pages:
        follow(page, "Start writing")
        attach_essay(page, name, VAGUE)
        press(page, "Hand in")
        expect(page.get_by_text("Your work is handed in")).to_be_visible()
        press(page, "Make it final and start reviewing")
        expect(page.get_by_text("Your work is final")).to_be_visible()
    for _name, page in pages:
        page.goto(url("result", draft))
        expect(page.get_by_text("Give a source.")).to_have_count(0)
        follow(page, "Go to your reviews")
        comment_on_drafts(page)
    for name, page in pages:
        follow(page, "Read your feedback")
        expect(page.locator(".comment", has_text=f"Who says so about {CLASS[name][0]}?")).to_have_count(2)
        expect(page.locator("mark.passage").first).to_have_text(VAGUE)
        rate_reviews(page)
    assert_accessible(page)

    with later_than(revision.opens_at):
        for name, page in home_pages():
            follow(page, "Start revising")
            expect(page.locator(".viewer-side .comment", has_text="Give a source.")).to_have_count(2)
            expect(page.get_by_text("This is the earlier version")).to_be_visible()
            page.get_by_label("What did you change").fill(NOTE)
            expect(page.get_by_text("Draft saved, but not handed in")).to_be_visible()
            page.reload()
            attach_essay(page, name, EXACT)
            expect(page.get_by_text("This is the earlier version")).to_have_count(0)
            press(page, "Hand in")
            expect(page.get_by_text("Your work is handed in")).to_be_visible()
        assert_accessible(page)

    with later_than(revision.submit_by):
        for _name, page in home_pages():
            follow(page, "Review")
            grade_revisions(page)

    with later_than(revision.review_by):
        for _name, page in home_pages():
            follow(page, "Read and rate")
            expect(page.locator(".given")).to_have_count(0)
            rate_reviews(page)

    with later_than(revision.review_by + timedelta(days=revision.rating_days, hours=1)):
        start_due_runs()
        work_off("run")
        staff = page_of(instructor)
        staff.goto(url("staff-grades-release", revision))
        press(staff, "Release grades")
        expect(staff.get_by_role("link", name="Download grades")).to_be_visible()
        grades = {each.member.name: each for each in revision.released_grades.all()}
        assert sorted(grades, key=lambda name: grades[name].author, reverse=True) == list(CLASS)
        for name, page in home_pages():
            follow(page, "See grade and feedback")
            expect(page.locator(".attachment")).to_contain_text(EXACT)
            expect(page.locator(".stats .final")).to_contain_text(f"{grades[name].final.normalize():f}")
