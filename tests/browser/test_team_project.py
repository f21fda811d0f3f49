"""A team project by clicking alone: one hand-in a team, reviews, teammates' ratings, factors, the release."""

import re
from datetime import timedelta
from decimal import ROUND_HALF_UP, Decimal

from playwright.sync_api import expect

from peerassess.runs.schedules import start_due_runs
from tests.browser.test_whole_loop import follow, press
from tests.browser.test_writing_course import assert_accessible, later_than
from tests.factories import make_member
from tests.jobs.helpers import work_off
from tests.reviews.pages import url

# What each team built, the level that it earns, and its members.
TEAMS = {
    "Kestrel": ("a route planner", "Good", ["Ana Ruiz", "Ben Adler", "Cleo Marsh"]),
    "Otter": ("a chess engine", "Weak", ["Dev Patel", "Eve Larsen"]),
}
FAIR = "A fair share"
# Of each member, in the order above. Eve never rates.
RATINGS = {
    "Ana Ruiz": [FAIR, FAIR, "Much less"],
    "Ben Adler": [FAIR, FAIR, "Much less"],
    "Cleo Marsh": [FAIR, FAIR, FAIR],
    "Dev Patel": [FAIR, FAIR],
}
# Ana and Ben get (9/7 + 9/7 + 1) / 3. Cleo's 0.62 is capped at 0.80, and the instructor then raises it.
FACTORS = {"Ana Ruiz": "1.19", "Ben Adler": "1.19", "Cleo Marsh": "0.90", "Dev Patel": "1", "Eve Larsen": "1"}
NOTE = "Cleo missed our last four meetings.\nBen and I wrote her part."
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True}


def team_of(name):
    return next(team for team in TEAMS.values() if name in team[2])


def rate_team(page, name):
    follow(page, "Rate your team")
    expect(page.get_by_text("In a small team, the factor can give a rating away.")).to_be_visible()
    for member, rating in zip(team_of(name)[2], RATINGS[name], strict=True):
        page.get_by_role("group", name=member).get_by_label(rating).check()
    if name == "Ana Ruiz":
        page.get_by_label("Private note to staff").fill(NOTE)
    press(page, "Save my ratings")
    expect(page.get_by_role("heading", name="You have rated your team")).to_be_visible()


def review_the_other_team(page, name):
    follow(page, "Review")
    press(page, "Start reviewing")
    [(topic, level, _members)] = (team for team in TEAMS.values() if name not in team[2])
    expect(page.get_by_text(f"We built {topic}.")).to_be_visible()
    for choice in page.get_by_role("radio", name=re.compile(f"^{level}")).all():
        choice.check()
    page.get_by_label("What is the strongest part").fill(f"It is clear why you chose to build {topic}.")
    page.get_by_label("Which one change").fill("Show how fast it runs on a large input.")
    press(page, "Finish review")
    expect(page.get_by_text("Your review is saved")).to_be_visible()


def decide_on_factors(staff):
    follow(staff, "See the ratings")
    expect(staff.get_by_role("heading", name="4 of 5 students have rated their team")).to_be_visible()
    cleo = staff.get_by_role("row", name=re.compile("^Cleo Marsh"))
    for said in ("Possible free rider", "Inflated self-rating", "0.80"):
        expect(cleo).to_contain_text(said)
    expect(staff.get_by_text("Cleo missed our last four meetings.")).to_be_visible()
    assert_accessible(staff)
    cleo.get_by_role("link", name="Change").click()
    staff.get_by_label("Factor", exact=True).fill("0.9")
    staff.get_by_label("Reason").fill("She was ill for a week.")
    press(staff, "Change the factor")
    expect(cleo).to_contain_text("0.90")


def test_teammates_rate_each_other_and_get_their_share_of_the_grade(course, instructor, page_of):
    students = {}
    for title, (_topic, _level, names) in TEAMS.items():
        team = course.teams.create(name=title)
        students |= {name: make_member(course, name=name, team=team) for name in names}

    def home_page(name, **options):
        """Signed in afresh, since weeks go by."""
        page = page_of(students[name], **options)
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto("/")
        return page

    staff = page_of(instructor)
    staff.goto(f"/staff/courses/{course.public_id}/assignments/new/?purpose=team-project")
    staff.get_by_label("Title").fill("Build something that searches")
    staff.get_by_label("Reviews by each student").fill("1")
    staff.get_by_label("Different words that a review must have").fill("10")
    press(staff, "Create assignment")
    press(staff, "Publish")
    follow(staff, "Set-up", "Teammates")
    expect(staff.get_by_label("Teammates rate each other")).to_be_checked()
    project = course.assignments.get()

    # One member writes, and another hands in.
    for topic, _level, (writer, other, *_rest) in TEAMS.values():
        page = home_page(writer)
        follow(page, "Start writing")
        page.get_by_label("Your answer").first.fill(f"We built {topic}.")
        expect(page.get_by_text("Draft saved, but not handed in")).to_be_visible()
        page = home_page(other)
        follow(page, "Finish and hand in")
        press(page, "Hand in")
        expect(
            page.get_by_role("link", name="Rate what each member of your team contributed")
        ).to_be_visible()

    with later_than(project.submit_by):
        for name in students:
            page = home_page(name, **PHONE if name == "Ben Adler" else {})
            if name in RATINGS:
                rate_team(page, name)
            if name == "Ana Ruiz":
                assert_accessible(page)
            page.goto("/")
            review_the_other_team(page, name)

    with later_than(project.review_by + timedelta(days=project.rating_days, hours=1)):
        start_due_runs()
        work_off("run")
        staff = page_of(instructor)
        staff.goto(url("staff-grades-release", project))
        decide_on_factors(staff)
        staff.goto(url("staff-grades-release", project))
        expect(staff.get_by_text("Releasing approves the teammate factors")).to_be_visible()
        press(staff, "Release grades")
        expect(staff.get_by_role("link", name="Download grades")).to_be_visible()

        grades = {each.member.name: each for each in project.released_grades.all()}
        shared = {name: Decimal(each.result["grade"]["team_grade"]) for name, each in grades.items()}
        assert shared["Ana Ruiz"] == shared["Cleo Marsh"] > shared["Dev Patel"] == shared["Eve Larsen"]
        assert {name: each.author for name, each in grades.items()} == {
            name: (shared[name] * Decimal(factor)).quantize(Decimal("0.01"), ROUND_HALF_UP)
            for name, factor in FACTORS.items()
        }
        page = home_page("Cleo Marsh")
        follow(page, "See grade and feedback")
        expect(page.locator(".working")).to_contain_text("times a teammate factor of 0.90")
        result = page.content()
        follow(page, "Teammates")
        expect(page.get_by_role("heading", name="The time to rate your team has ended")).to_be_visible()
        for private in ("meetings", "was ill", "Much less", "1.19"):
            assert private not in result + page.content()
