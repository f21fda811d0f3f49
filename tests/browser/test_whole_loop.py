"""From an empty site to released grades, by clicking alone, on PostgreSQL, Redis and a real worker."""

import csv
import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.services.servers import wait_for

COLUMNS = ("author_grade", "grader_grade", "final_grade")
# Each student's answer, and the level that everyone gives it. The best comes first.
CLASS = {
    "Ana Ruiz": (
        "The heuristic never overestimates, $h \\le h^*$, so no cheap goal is lost.",
        "Excellent",
    ),
    "Ben Adler": ("The heuristic never overestimates the cost that remains.", "Good"),
    "Cleo Marsh": ("It looks at the cheapest node first.", "Weak"),
    "Dev Patel": ("It is very fast.", "Missing"),
}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()
    page.wait_for_load_state()


def follow(page, *names):
    for name in names:
        page.get_by_role("link", name=name, exact=True).first.click()
        page.wait_for_load_state()


def sign_up(page, link, name, button):
    page.goto(link)
    page.get_by_label("Full name").fill(name)
    page.get_by_label("Username").fill(name.split()[0])
    page.get_by_label("Password", exact=True).fill("a few unrelated words")
    page.get_by_label("The same password again").fill("a few unrelated words")
    press(page, button)


def set_up(staff):
    """Returns the link to join by."""
    staff.get_by_role("link", name=re.compile("course")).first.click()
    staff.get_by_label("Name").fill("Intelligent Systems")
    press(staff, "Create course")
    course = staff.url
    follow(staff, "Settings")
    staff.get_by_label("Admit anyone who has the join link").check()
    press(staff, "Save")
    follow(staff, "People")
    link = re.search(r"http://[\w.:]+/join/\w+/", staff.content())[0]

    staff.goto(course)
    follow(staff, "New assignment")
    staff.get_by_label("Title").fill("Informed search")
    staff.get_by_label("Question").fill("Why is A* optimal?")
    press(staff, "Create assignment")
    press(staff, "Publish")
    return link


def move_into_the_past(staff, *dates):
    follow(staff, "Set-up", "Basics and dates")
    for minutes_ago, label in enumerate(reversed(dates), 1):
        moment = datetime.now(UTC) - timedelta(minutes=minutes_ago)
        staff.get_by_label(label, exact=True).fill(f"{moment:%Y-%m-%dT%H:%M}")
    with staff.expect_navigation():
        press(staff, "Save")
    if staff.get_by_text("check who is affected").count():
        with staff.expect_navigation():
            press(staff, "Save the change")


def review_the_others(page, name):
    page.goto("/")
    follow(page, "Review")
    for _ in range(len(CLASS) - 1):
        page.get_by_role(
            "button", name=re.compile("Start reviewing|next|another", re.IGNORECASE)
        ).first.click()
        expect(page.get_by_role("button", name="Finish review")).to_be_visible()
        shown = page.locator("main").inner_text()
        author, level = next((who, level) for who, (text, level) in CLASS.items() if text[-18:] in shown)
        assert author != name
        assert author not in page.content()
        for choice in page.get_by_role("radio", name=re.compile(f"^{level}")).all():
            choice.check()
        page.get_by_label("Comment").fill(f"I find it {level.lower()}. Say what the heuristic must never do.")
        press(page, "Finish review")
    expect(page.get_by_text("You have written all your reviews")).to_be_visible()


def wait_for_calculation(page, row):
    wait_for(lambda: follow(page, "Overview", "Calculations") or page.wait_for_load_state() or row.count())


def test_a_class_goes_through_the_whole_loop(university, open_page):
    serving = university.serve()
    staff = open_page(university.url, timezone_id="UTC")
    sign_up(staff, re.search(r"admin at (\S+)", serving.output)[1], "Elena Navarro", "Create account")
    link = set_up(staff)

    students = {name: open_page(university.url) for name in CLASS}
    for name, page in students.items():
        sign_up(page, link, name, "Create account and join")
        follow(page, "Start writing")
        page.get_by_label("Your answer").fill(CLASS[name][0])
        press(page, "Hand in")
        expect(page.get_by_text("Your work is handed in")).to_be_visible()

    # Each deadline starts its run with nobody asking.
    move_into_the_past(staff, "Opens", "Hand in by")
    for name, page in students.items():
        review_the_others(page, name)
    wait_for_calculation(staff, staff.get_by_role("row", name=re.compile("Similar answers.*Finished")))
    move_into_the_past(staff, "Opens", "Hand in by", "Review by")
    wait_for_calculation(staff, staff.get_by_role("row", name=re.compile("Grading.*Finished")))

    follow(staff, "Similar answers")
    expect(staff.get_by_text("It is very fast.").first).to_be_attached()
    follow(staff, "Ranking")
    ranking = staff.locator("table").last.inner_text()
    assert sorted(CLASS, key=ranking.index) == list(CLASS)

    follow(staff, "Overview", "Check and release")
    press(staff, "Release grades")
    follow(staff, "Download grades")
    with staff.expect_download() as download:
        press(staff, "Download CSV")
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    grades = {row["name"]: [float(row[each]) for each in COLUMNS] for row in rows}
    assert sorted(grades, key=grades.get, reverse=True) == list(CLASS)

    for name, page in students.items():
        as_author, as_grader, final = grades[name]
        assert final == pytest.approx(0.8 * as_author + 0.2 * as_grader, abs=0.01)
        page.goto("/")
        follow(page, "See grade and feedback")
        expect(page.get_by_text(f"I find it {CLASS[name][1].lower()}.")).to_have_count(len(CLASS) - 1)
        expect(page.locator("main")).to_contain_text(f"{final:g}")
