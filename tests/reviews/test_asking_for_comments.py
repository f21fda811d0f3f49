"""What an instructor asks reviewers to write, through the pages and the API."""

import csv
import io

import pytest

from peerassess.assignments.models import Assignment
from peerassess.grades.ratings import rate_review
from peerassess.refusals import Refused
from peerassess.reviews.asked_comments import prompts_of, set_prompts
from peerassess.reviews.comment_words import different_words
from peerassess.workflows.copying import copy_assignment
from tests.api.clients import Caller, error_of
from tests.factories import make_assignment, make_students, make_submission
from tests.forms import form_data
from tests.pages import rows_of, text_of
from tests.reviews.pages import ask, send, url

STRONGEST, WEAKEST = "What is the strongest point?", "What would you change?"


@pytest.fixture
def reviewing(course, student):
    def made(**settings):
        assignment = make_assignment(course, "reviewing", **settings)
        for author in [student, *make_students(course, 5)]:
            make_submission(assignment, author)
        return assignment

    return made


class Reviewer:
    """One review, written through the API."""

    def __init__(self, student, assignment):
        self.caller, self.ids = Caller(student), {"assignment_id": assignment.public_id}
        self.sheet = self.caller.do("start_review", {}, **self.ids)
        self.ids["review_id"] = self.sheet["review"]["id"]
        self.question = assignment.questions.get()
        self.passage_ids = self.ids | {"question_id": self.question.pk, "comment_id": "first"}
        self.review = assignment.reviews.get(public_id=self.ids["review_id"])

    def finish(self, comment="", **more):
        levels = [each.levels.last().pk for each in self.question.criteria.all()]
        mark = {"question": self.question.pk, "comment": comment} | (
            {"levels": levels} if levels else {"value": 7}
        )
        return self.caller.send("finish_review", {"marks": [mark]} | more, **self.ids)

    def comment_on_passage(self, text):
        body = {
            "text": text,
            "anchor": {"kind": "words", "start": 4, "end": 13},
        }
        return self.caller.send("put_review_comment", body, **self.passage_ids)


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        (["Good, good. *GOOD*!", "good"], 1),
        (["- ... ``` ???"], 0),
        (["It's well-argued", "its ＷＥＬＬ-argued"], 2),
        (["论点很清楚，例子很好"], 8),
        (["काम कम"], 2),
        (["ดีมาก เขียนดี"], 8),
        (["用Python，Java（或C）写 the Python code"], 8),
        (["が", "か\u3099"], 1),
    ],
)
def test_different_words(texts, words):
    assert different_words(texts) == words


def test_the_page_refuses_too_few_words_and_keeps_what_was_typed(reviewing, student, client_of):
    client = client_of(student)
    review = ask(client, reviewing(min_comment_words=5))
    page = text_of(send(client, review, comment="good good good good good work"))
    assert "at least 5 different words in its comments, and this one would have 2" in page
    assert "good good work" in page
    assert "Your review is saved" in send(client, review, comment="The second step needs a proof.").text


def test_comments_of_every_kind_count_and_none_can_be_taken_back_below_the_minimum(reviewing, student):
    assignment = reviewing(min_comment_words=6, rubric=True)
    question = assignment.questions.get()
    set_prompts(question, [STRONGEST])
    reviewer = Reviewer(student, assignment)
    asked = [
        {"prompt": question.comment_prompts.get().pk, "text": "two three"},
        {"criterion": question.criteria.first().pk, "text": "three four"},
    ]
    assert "would have 4" in reviewer.finish("one", asked_comments=asked).json()["message"]
    assert reviewer.comment_on_passage("five six").status_code < 300
    assert reviewer.finish("one", asked_comments=asked).status_code == 200

    deleting = reviewer.caller.send("delete_review_comment", **reviewer.passage_ids)
    for refused in (deleting, reviewer.comment_on_passage("five"), reviewer.finish("")):
        assert "at least 6 different words" in refused.json()["message"]
    assert reviewer.review.comments.on_passages().get().text == "five six"


def test_asking_for_more_undoes_no_finished_review_and_blocks_no_correction(reviewing, student):
    assignment = reviewing(min_comment_words=2, rubric=True)
    reviewer = Reviewer(student, assignment)
    assert reviewer.finish("Three words here").status_code == 200
    Assignment.objects.update(min_comment_words=50, asks_criterion_comments=True)
    set_prompts(reviewer.question, [STRONGEST])

    assert reviewer.finish("Three other words").status_code == 200
    assert reviewer.finish("Two words").status_code == 400
    assert assignment.reviews.done().count() == 1
    assert Reviewer(student, assignment).sheet["words_needed"] == 50


def test_the_form_asks_for_each_criterion_and_prompt_and_drafts_them(reviewing, student, client_of):
    assignment, client = reviewing(asks_criterion_comments=True, rubric=True), client_of(student)
    question = assignment.questions.get()
    set_prompts(question, [STRONGEST])
    review = ask(client, assignment)
    address, prefix = url("reviews-write", assignment, review.public_id), f"q{question.pk}"
    form = form_data(client.get(address), "revision")
    for criterion in question.criteria.all():
        form[f"{prefix}-criterion-{criterion.pk}"] = criterion.levels.first().pk
        form[f"{prefix}-criterion-{criterion.pk}-comment"] = f"On {criterion}."
    assert text_of(client.post(address, form)).count("Write a comment here.") == 1

    form = form_data(client.get(address), "revision")
    form[f"{prefix}-prompt-{question.comment_prompts.get().pk}-comment"] = "The example."
    assert client.post(address, form).status_code == 302
    assert sorted(review.comments.values_list("text", flat=True)) == [
        "On Clarity.",
        "On Correctness.",
        "The example.",
    ]
    assert "The example." in form_data(client.get(address), "revision").values()


def test_the_api_names_what_is_missing_or_unknown_and_warns_of_a_name(reviewing, student):
    assignment = reviewing()
    set_prompts(assignment.questions.get(), [STRONGEST])
    reviewer = Reviewer(student, assignment)
    (asked,) = reviewer.sheet["answers"][0]["asked_comments"]
    assert asked["about"] == STRONGEST
    assert reviewer.finish().json()["message"] == f"“{STRONGEST}” has no comment yet."
    for odd in ({}, {"criterion": asked["prompt"]}, {"prompt": asked["prompt"] + 1}):
        assert "one criterion or one prompt" in reviewer.finish(asked_comments=[odd | {"text": "x"}]).text
    assert (
        "comments name you" in reviewer.finish(asked_comments=[asked | {"text": f"By {student.name}"}]).text
    )
    assert reviewer.finish(asked_comments=[asked | {"text": "The proof."}]).status_code == 200
    assert reviewer.finish("More.").json()["answers"][0]["asked_comments"][0]["text"] == "The proof."


def test_a_repeated_comment_needs_confirming_where_comments_are_asked_for(reviewing, student, client_of):
    assignment, same = reviewing(min_comment_words=1), "Very clear and correct"
    first = Reviewer(student, assignment)
    first.comment_on_passage(same)
    assert "more than once" in first.finish(f"{same}!").text
    assert first.finish("Well argued").json()["warnings"] == []
    assert first.finish("Well argued").status_code == 200  # A correction does not repeat itself.

    second = Reviewer(student, assignment)
    assert error_of(second.finish(same.upper()))[1] == "needs_confirmation"
    client = client_of(student)
    assert "more than once" in text_of(send(client, second.review, comment=same))
    assert assignment.reviews.done().count() == 1
    send(client, second.review, comment=same, despite_name="on")
    assert assignment.reviews.done().filter(repeats_comment=True).count() == 2
    second.finish("Well argued")
    assert not assignment.reviews.filter(repeats_comment=True).exists()


def test_elsewhere_a_repeat_is_saved_with_a_warning(reviewing, student, client_of):
    assignment, client, same = reviewing(), client_of(student), "Very clear and correct"
    Reviewer(student, assignment).finish(same)
    assert "more than once" in Reviewer(student, assignment).finish(same).json()["warnings"][0]
    page = send(client, ask(client, assignment), comment=same).text
    assert "Your review is saved" in page
    assert "more than once" in page


def test_prompts_are_edited_with_their_question_and_keep_their_answers(
    reviewing, student, instructor, client_of
):
    assignment, client = reviewing(), client_of(instructor)
    question = assignment.questions.get()
    address = url("staff-setup-question", assignment, question.pk)
    form = form_data(client.get(address), "comment_prompts")
    assert (
        client.post(address, form | {"comment_prompts": f"{STRONGEST}\r\n\r\n{WEAKEST}"}).status_code == 302
    )
    answers = [{"prompt": each.pk, "text": f"To {each}"} for each in question.comment_prompts.all()]
    reviewer = Reviewer(student, assignment)
    reviewer.finish(asked_comments=answers)

    ids = {"assignment_id": assignment.public_id, "question_id": question.pk}
    changed = Caller(instructor).do("change_question", {"comment_prompts": [WEAKEST, "What works?"]}, **ids)
    assert changed["comment_prompts"] == [WEAKEST, "What works?"]
    assert reviewer.review.comments.get(prompt__text="What works?").text == f"To {STRONGEST}"
    with pytest.raises(Refused, match="reworded but not removed"):
        set_prompts(question, [WEAKEST])
    copy = copy_assignment(instructor, assignment, title="Again", days=7)
    assert prompts_of(copy.questions.get()) == [WEAKEST, "What works?"]


def test_staff_find_weak_reviews_and_download_every_comment(reviewing, student, assistant, client_of):
    assignment, client = reviewing(), client_of(assistant)
    long = " ".join(f"word{number}" for number in range(20))
    reviews = []
    for comment in ("", "=cmd|' /C calc'!A0", long, long):
        reviews.append(Reviewer(student, assignment))
        if comment.startswith("="):
            reviews[-1].comment_on_passage("Which one?")
        reviews[-1].finish(comment)
    empty, short, first, second = (each.review for each in reviews)
    rate_review(first.submission.authors.get(), first, 1)

    wanted = {"empty": [empty], "short": [short], "repeated": [first, second], "badly-rated": [first]}
    for weakness, found in wanted.items():
        rows = rows_of(client.get(url("staff-reviews", assignment), {"show": weakness}))
        assert {row[1] for row in rows} == {each.submission.authors.get().name for each in found}
        listed = Caller(assistant).do(
            "list_reviews", {"comments": weakness}, assignment_id=assignment.public_id
        )
        assert [each["id"] for each in listed] == [each.public_id for each in found]
    (row,) = rows_of(client.get(url("staff-reviews", assignment), {"q": "which"}))
    assert "Which one?" in row[-1]

    content = b"".join(client.get(url("staff-reviews-download", assignment))).decode("utf_8_sig")
    rows = [
        (each["kind"], each["about"], each["comment"], each["ratings"])
        for each in csv.DictReader(io.StringIO(content))
    ]
    assert rows == [
        ("overall", "", "", ""),
        ("passage", "heuristic", "Which one?", ""),
        ("overall", "", "'=cmd|' /C calc'!A0", ""),
        ("overall", "", long, "Not helpful"),
        ("overall", "", long, ""),
    ]
