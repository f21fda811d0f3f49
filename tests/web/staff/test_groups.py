import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from lxml import html

from peerassess.assignments.marks import plain_mark
from peerassess.groups.models import WorkspaceStep
from peerassess.groups.scoring import score_by_hand
from peerassess.jobs.attempts import do_job_now
from peerassess.reviews.models import StaffScore
from peerassess.web.staff.groups import group as group_pages
from tests.factories import make_assignment, make_member
from tests.groups.classes import (
    LOST,
    RIGHT,
    WORTH,
    WRONG,
    add_answer,
    answer_of,
    arrangement,
    group_of,
    grouped,
    ids_of,
    make_quiz,
    regroup,
    scores,
    teach,
)
from tests.groups.pages import url
from tests.pages import text_of
from tests.runs.classes import make_class

HTMX = {"HX-Request": "true"}
ESSAY = " ".join(f"word{number}" for number in range(60))


@pytest.fixture
def question(course):
    return make_quiz(course)


@pytest.fixture
def staff(client_of, assistant):
    return client_of(assistant)


def find(page, path):
    return html.fromstring(page.text).xpath(path)


def ticked(page):
    return find(page, "//input[@name='answers'][@checked]/@value")


def group_page(client, question, text, **query):
    return client.get(url("group", question, group_of(question, text).pk), query)


def score(client, question, page, value, **fields):
    group = find(page, "//form[@id='score']/input[@name='group']/@value")
    data = {"group": group, "answers": ticked(page), f"q{question.pk}-value": value} | fields
    return client.post(url("score", question), data, headers=HTMX, follow=True)


def test_the_overview_has_a_dot_for_each_answer_and_a_card_for_each_group(question, staff):
    page = staff.get(reverse("staff-groups", args=[question.assignment.public_id]))
    assert sorted(find(page, "//circle/@data-says")) == sorted(WORTH)
    assert find(page, "//p[@class='group-card-size']/b/text()") == ["6", "5", "4"]
    assert "15 answers have no staff score" in text_of(page)


@pytest.mark.parametrize(
    "texts", [["Only one"], ["Same"] * 4, ["", ""], ["地球自转", "سلوك", "👍", "<b>x</b>"]]
)
def test_odd_classes_can_be_graded(course, staff, texts):
    question = make_quiz(course, texts)
    page = staff.get(find(staff.get(url("question", question)), "//a[@id='first-step']/@href")[0])
    while ticked(page):
        assert not find(page, "//*[@class='said']//b")
        page = score(staff, question, page, "5")
    assert "Every answer to this question is graded" in text_of(page)
    assert StaffScore.objects.count() == len(texts)


def test_before_there_is_anything_to_group(course, staff):
    for questions, words in ((0, "No questions yet"), (1, "No answers to grade yet")):
        assignment = make_assignment(course, questions=questions)
        assert words in text_of(staff.get(reverse("staff-groups", args=[assignment.public_id])))
    question = make_quiz(course, groups=None)
    assert "Find similar answers" in text_of(staff.get(url("question", question)))
    assert "Waiting to start" in text_of(staff.post(url("regroup", question), follow=True))


def test_scoring_a_group_leads_past_a_colleagues_to_a_free_one(question, staff, instructor, client_of):
    client_of(instructor).post(url("pulse", question), {"group": group_of(question, WRONG[0]).pk})
    assert f"{instructor} is here" in text_of(staff.get(url("question", question)))
    page = score(staff, question, group_page(staff, question, RIGHT[0]), "10")
    assert "6 answers scored" in text_of(page)
    assert page.context["group_view"].group == group_of(question, LOST[0])


def test_a_score_given_meanwhile_is_kept_unless_it_was_seen_and_named(question, staff, assistant):
    page = group_page(staff, question, RIGHT[0])
    score_by_hand(assistant, answer_of(question, RIGHT[0]), plain_mark(7))
    assert "1 other was left as it is" in text_of(score(staff, question, page, "10", replace="on"))

    page, seen = group_page(staff, question, RIGHT[0]), ids_of(question, RIGHT[:1])
    assert ticked(page) == []
    assert score(staff, question, page, "9", scored=seen).status_code == 409
    score(staff, question, page, "9", scored=seen, replace="on")
    assert scores(question) == dict.fromkeys(RIGHT, 10) | {RIGHT[0]: 9}


@pytest.mark.parametrize(
    ("value", "fields", "words"),
    [
        ("11", {}, "from 0 to 10"),
        ("5", {"answers": []}, "at least one"),
        ("5", {"answers": "1,x"}, "did not arrive complete"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_the_page(question, staff, value, fields, words):
    response = score(staff, question, group_page(staff, question, RIGHT[0]), value, **fields)
    assert (response.status_code, words in response.text, scores(question)) == (400, True, {})


def test_other_pages_are_scored_only_on_request(question, staff, monkeypatch):
    monkeypatch.setattr(group_pages, "LINES_A_PAGE", 4)
    page = group_page(staff, question, RIGHT[0])
    assert len(ticked(page)) == 4
    assert find(page, "//input[@id='elsewhere']/@data-count") == ["2"]
    score(staff, question, page, "10", answers=ticked(page) + find(page, "//input[@id='elsewhere']/@value"))
    assert scores(question) == dict.fromkeys(RIGHT, 10)


def test_identical_answers_share_a_line_and_a_search_narrows_the_group(course, staff):
    question = make_quiz(course, [*WORTH, RIGHT[1], RIGHT[1]])
    page = group_page(staff, question, RIGHT[0], q="overall")
    assert ticked(page) == [",".join(map(str, ids_of(question, RIGHT[1:2])))]
    assert "3 the same" in text_of(page)


def test_arranging_and_undoing(question, staff):
    def act(route, text, **data):
        return staff.post(url(route, question), {"group": group_of(question, text).pk} | data, follow=True)

    page = act("split", RIGHT[0], answers=ids_of(question, RIGHT[:2]), name="Terse")
    assert "2 answers are now in “Terse”" in text_of(page)
    act("move", WRONG[0], answers=ids_of(question, WRONG[:1]))
    gone = url("group", question, group_of(question, LOST[0]).pk)
    act("merge", LOST[0], target=group_of(question, WRONG[1]).pk)
    assert "Not the tilt" in text_of(act("rename", LOST[0], name="Not the tilt"))
    assert arrangement(question) == grouped(RIGHT[:2], RIGHT[2:], WRONG[:1], WRONG[1:] + LOST)
    assert "no answers any more" in text_of(staff.get(gone, follow=True))

    page = staff.get(url("question", question))
    while step := find(page, "//button[@id='undo'][not(@disabled)]/@value"):
        page = staff.post(url("undo", question), {"step": step}, follow=True)
    assert arrangement(question) == grouped(RIGHT, WRONG, LOST)


def test_a_scan_and_a_late_answer_are_graded_one_by_one(question, staff):
    scan, late = add_answer(question, "", is_opaque=True), add_answer(question, "Magic")
    assert ticked(staff.get(url("ungrouped", question))) == [str(late.pk)]
    page = staff.post(url("next", question) + "?within=ungrouped", follow=True)
    for answer in (late, scan):
        assert page.context["answer"] == answer
        page = staff.post(page.redirect_chain[-1][0], {f"q{question.pk}-value": "4"}, follow=True)
    assert scores(question) == {"Magic": 4, "": 4}
    assert "No more answers there need a score" in text_of(page)


def test_an_answer_that_was_opened_from_a_list_leads_back_to_it(question, staff):
    answer = answer_of(question, LOST[0])
    lists = {
        "group": url("group", question, answer.group_placement.group_id),
        "suggestions": url("suggestions", question),
    }
    for name, address in lists.items():
        response = staff.post(
            f"{url('answer', question, answer.pk)}?from={name}", {f"q{question.pk}-value": "1"}
        )
        assert response.url == address


def test_a_suggestion_that_was_unticked_keeps_its_place_and_stays_unticked_on_any_device(
    question, staff, assistant, client_of
):
    twins = [add_answer(question, text).pk for text in RIGHT[:2]]
    teach(assistant, question)
    page = staff.get(url("suggestions", question))
    assert set(ticked(page)[:2]) == {f"10.00:{pk}" for pk in twins}
    first, second = ticked(page)[:2]

    shown = [box.partition(":")[2] for box in (first, second)]
    staff.post(url("suggestions", question), {"answers": second, "shown": shown})
    page = client_of(assistant).get(url("suggestions", question))
    assert find(page, "//input[@name='answers']/@value")[0] == first
    assert first not in ticked(page)
    assert WorkspaceStep.objects.latest("pk").answers == [int(shown[1])]


def test_the_pulse_tells_a_page_when_it_is_out_of_date(question, staff, assistant):
    do_job_now("suggestions", question.pk)
    state = {"state": staff.get(url("question", question)).context["state"]}
    assert "HX-Trigger" not in staff.post(url("pulse", question), state)
    teach(assistant, question)
    assert "workspace-changed" in staff.post(url("pulse", question), state)["HX-Trigger"]


def test_near_copies_are_pointed_out(course, staff):
    question = make_quiz(course, [*WORTH, ESSAY, f"{ESSAY} indeed"])
    assert "Near-copy" in text_of(group_page(staff, question, ESSAY))
    assert find(staff.get(url("copies", question)), "//*[@class='said']/mark/text()") == ["indeed"]


def test_names_are_hidden_from_whoever_grades_blind(course, staff):
    question = make_quiz(course, ["The tilt. Imani Okafor", *WRONG], groups=2)
    session = staff.session
    session["queue-hides-names"] = True
    session.save()
    signed = answer_of(question, "The tilt. Imani Okafor")
    for route in (["question"], ["group", signed.group_placement.group_id], ["answer", signed.pk]):
        page = staff.get(url(route[0], question, *route[1:]))
        assert ("name hidden" in page.text, "Okafor" in page.text) == (True, False)


def test_students_and_other_courses_questions_are_not_found(question, course, staff, client_of):
    assert client_of(make_member(course)).get(url("question", question)).status_code == 404
    other = make_quiz(course, RIGHT, groups=None)
    assert staff.get(url("answer", question, answer_of(other, RIGHT[0]).pk)).status_code == 404


def test_queries_do_not_grow_with_the_class(course, staff, assistant):
    counts = []
    for size in (12, 240):
        question = make_class(course, size).questions.get()
        regroup(question, size // 6)
        answer = question.answers.earliest("pk")
        score_by_hand(assistant, answer, plain_mark(5, "Half of it."))
        do_job_now("suggestions", question.pk)
        counts.append([])
        for route, *ids in (
            ["question"],
            ["group", answer.group_placement.group_id],
            ["answer", answer.pk],
            ["suggestions"],
        ):
            with CaptureQueriesContext(connection) as queries:
                assert staff.get(url(route, question, *ids)).status_code == 200
            counts[-1].append(len(queries))
    assert counts[0] == counts[1]
