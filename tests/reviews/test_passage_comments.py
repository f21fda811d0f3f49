from datetime import timedelta
from functools import partial

import pytest
from django.utils import timezone

from peerassess.grades.releasing.preview import preview_release
from peerassess.grades.work_with_feedback import current_work, work_with_feedback
from peerassess.refusals import Refused
from peerassess.reviews import passage_comments
from peerassess.reviews.margins import comments_of_review
from peerassess.reviews.models import Comment, Review
from peerassess.reviews.moderation import exclude_review
from peerassess.submissions.names import MASK
from tests.api.clients import Caller, error_of
from tests.factories import make_assignment, make_submission
from tests.grades.classes import give_score, release
from tests.pages import text_of
from tests.reviews.classes import finish
from tests.reviews.commenting import (
    AUTHOR,
    comment,
    handed_in,
    on_words,
    post_comment,
    review_of,
    staff_comment,
)
from tests.reviews.pages import send, url
from tests.submissions import files
from tests.submissions.pages import after

TEXT = f"I, {AUTHOR}, say that **tides** follow the moon. The moon is near."


@pytest.fixture
def answer(course):
    return handed_in(course, TEXT)


@pytest.fixture
def review(answer):
    return review_of(answer)


def as_written(review):
    return [(each.passage.quote, each.text) for own in comments_of_review(review).values() for each in own]


def as_read(answer, read=work_with_feedback):
    work = read(answer.submission.authors.get(), answer.question.assignment)
    return work and [(each.writer, each.passage.quote, each.text) for each in work.answers[0].margin.comments]


def as_it_stands(answer):
    return as_read(answer, lambda *whose: current_work(*whose, with_scores=True))


def test_a_range_is_of_the_text_that_each_reader_sees(answer, review):
    seen = f"I, {MASK}, say that tides follow the moon. The moon is near."
    second_moon = seen.rindex("moon")
    comment(review, "Which?", {"kind": "words", "start": second_moon, "end": second_moon + 7})
    comment(review, "Who?", on_words("hidden›, say"), key="two")
    finish(review.grader, review)

    assert as_written(review) == [(f"{MASK}, say", "Who?"), ("moon is", "Which?")]
    assert [quote for _writer, quote, _text in as_it_stands(answer)] == [f"{AUTHOR}, say", "moon is"]
    anchors = [each.passage.anchor for each in comments_of_review(review)[answer.question_id]]
    assert (anchors[1].start, anchors[0].checksum) == (second_moon, 0)  # Neither tells of the hidden name.


def test_an_anchor_must_point_at_something_in_this_answer(course):
    attached = {"a.py": files.program(), "b.jpg": files.photo(), "c.webm": files.recording(seconds=2)}
    answer = handed_in(course, TEXT, attached)
    review = review_of(answer)
    code, picture, recording = (
        {"attachment": each.public_id, "block": 1} for each in answer.attachments.all()
    )
    lines, moment = {"kind": "lines", "first": 5, "last": 6}, {"kind": "moment", "seconds": 1.5}
    region = {"kind": "region", "x": 0.5, "y": 0, "width": 0.5, "height": 1}
    wrong = [
        *(None, [], {"kind": "page"}, on_words("Lovelace"), on_words(""), on_words("", start=3, end=999)),
        *(on_words("tides", block=1), on_words("tides", attachment="x" * 14), on_words("halve", **code)),
        *(lines, lines | picture, lines | code | {"last": 7}, lines | code | {"last": 4}),
        *(lines | code | {"file": 2}, lines | code | {"block": 2}, lines | code | {"x": 1}),
        *(region | code, region | picture | {"width": 0.6}, region | picture | {"height": 0}),
        *(region | picture | {"picture": 2}, region | picture | {"x": float("nan")}),
        *(moment | picture, moment | recording | {"seconds": 9}, moment | recording | {"seconds": -1}),
    ]
    for anchor in wrong:
        with pytest.raises(Refused, match="passage"):
            comment(review, "Here.", anchor)
    for number, anchor in enumerate([moment | recording, region | picture, lines | code]):
        comment(review, "Here.", anchor, key=str(number))
    places = [each.passage.place for each in comments_of_review(review)[answer.question_id]]
    assert places == ["Lines 5 to 6", "A part of the picture", "At 0:01"]


def test_a_comment_never_points_at_other_words_once_the_text_is_replaced(answer, review, client_of):
    comment(review, "Which?", on_words("tides"))
    answer.submission.answers.update(text=f"Corrected by an import. {TEXT}")
    page = text_of(client_of(review.grader).get(url("reviews-write", review.assignment, review.public_id)))
    assert "On a passage that has changed since" in page
    assert as_written(review) == [("", "Which?")]


def test_a_repeat_makes_no_second_comment_and_two_tabs_lose_no_word(review, client_of):
    client, anchor = client_of(review.grader), on_words("tides")
    for _ in range(2):
        post_comment(client, review, "Which ones?", anchor, base=[""])
    post_comment(client, review, "Which ones? Name them.", anchor, base=["Which ones?"])
    merged = post_comment(client, review, "Good. Which ones?", anchor, base=["Which ones?"]).json()
    assert as_written(review) == [("tides", merged["text"])] == [("tides", "Good. Which ones? Name them.")]

    post_comment(client, review, "", anchor, base=[merged["text"]])
    assert as_written(review) == []
    post_comment(client, review, "Still typing.", anchor, base=[merged["text"]])
    assert as_written(review) == [("tides", "Still typing.")]


def test_a_lapsed_review_keeps_its_comments_and_a_closed_or_excluded_one_cannot_change(review, instructor):
    comment(review, "First.", on_words("tides"))
    Review.objects.update(state="expired", expires_at=timezone.now() - timedelta(hours=1))
    comment(review, "Second.", on_words("near"), key="two")
    finish(review.grader, review)
    for text in ("Changed.", ""):
        with after(review.assignment.review_by), pytest.raises(Refused, match="deadline"):
            comment(review, text, on_words("tides"))
    exclude_review(instructor, review)
    with pytest.raises(Refused, match="excluded"):
        comment(review, "", None)
    assert as_written(review) == [("tides", "First."), ("near", "Second.")]


def test_a_finished_review_keeps_the_words_that_it_needs(course):
    review = review_of(handed_in(course, TEXT, min_comment_words=4))
    comment(review, "Say which tides you mean.", on_words("tides"))
    finish(review.grader, review, comment="")
    with pytest.raises(Refused, match="at least 4"):
        comment(review, "", None)
    assert review.comments.count() == 1


def test_limits_are_stated(review, monkeypatch):
    monkeypatch.setattr(passage_comments, "MAX_COMMENTS", 1)
    comment(review, "First.", on_words("tides"))
    for text, key, cause in [
        ("Second.", "two", "at most 1"),
        ("x" * 10_001, "one", "limit"),
        ("Hm.", "", "id"),
    ]:
        with pytest.raises(Refused, match=cause):
            comment(review, text, on_words("tides"), key)


@pytest.mark.both_databases
def test_an_id_that_no_database_could_store_is_refused(answer, review, instructor):
    for save in (partial(comment, review), partial(staff_comment, instructor, answer)):
        with pytest.raises(Refused, match="id has"):
            save("Hm.", on_words("tides"), "a\0b")


def test_only_finished_reviews_reach_the_author_and_no_reviewer_sees_another(answer, review, client_of):
    other = review_of(answer, "Alan Turing")
    comment(review, "Grace Hopper doubts it.", on_words("tides"))
    comment(other, "Never finished.", on_words("moon"))
    client = client_of(review.grader)
    assert "Your comment seems to name you" in text_of(send(client, review))
    send(client, review, despite_name="on")

    assert as_it_stands(answer) == [("Reviewer 1", "tides", f"{MASK} doubts it.")]
    address = url("reviews-write", other.assignment, other.public_id)
    assert "doubts it" not in client_of(other.grader).get(address).text
    assert post_comment(client, other, "Mine now.", on_words("moon")).status_code == 404


def test_comments_reach_the_author_as_they_were_released(answer, review, instructor, assistant):
    assignment = review.assignment
    comment(review, "Which?", on_words("tides"))
    finish(review.grader, review)
    staff_comment(assistant, answer, "How near?", on_words("near"))
    give_score(instructor, answer, 8)
    assert as_read(answer) is None

    with after(assignment.review_by):
        release(instructor, assignment)
        staff_comment(assistant, answer, "How far?", None)
        assert as_read(answer) == [("Reviewer 1", "tides", "Which?"), ("Staff", "near", "How near?")]
        assert len(preview_release(assignment).changes) == 1
        release(instructor, assignment)
        exclude_review(instructor, review)
        assert as_read(answer) == [("Staff", "near", "How far?")]
    assert assistant.course.events.filter(action="commented on a passage").count() == 1


def test_staff_comment_only_on_final_work_and_change_only_their_own(answer, instructor, assistant, student):
    staff_comment(assistant, answer, "Mine.", on_words("near"))
    staff_comment(instructor, answer, "", None)
    assert Comment.objects.get().text == "Mine."
    unfinished = make_submission(make_assignment(student.course), student).answers.get()
    with pytest.raises(Refused, match="can no longer change"):
        staff_comment(assistant, unfinished, "Too soon.", on_words("heuristic"))


def test_the_api_writes_and_reads_comments(answer, review, instructor):
    ids = {"assignment_id": review.assignment.public_id}
    own = ids | {"review_id": review.public_id, "question_id": answer.question_id, "comment_id": "a"}
    reviewer, signed = (
        Caller(review.grader),
        {"text": "Ask Grace Hopper.", "anchor": on_words("moon", start=60)},
    )
    assert error_of(reviewer.send("put_review_comment", signed, **own)) == (400, "needs_confirmation")
    written = reviewer.do("put_review_comment", signed | {"despite_warnings": True}, **own)
    typed = {"kind": "words", "attachment": "", "file": 1, "block": 0, "quote": "moon"}
    assert written == {"id": "a", "text": signed["text"], "anchor": typed | {"start": 54, "end": 58}}
    finish(review.grader, review)
    listed = Caller(instructor).do("list_passage_comments", answer_id=answer.pk, **ids)
    assert [(each["writer"], each["review"]) for each in listed] == [("Grace Hopper", review.public_id)]

    give_score(instructor, answer, 8)
    with after(review.assignment.review_by):
        release(instructor, review.assignment)
        result = Caller(answer.submission.authors.get()).do("get_result", **ids)
    received = {"text": f"Ask {MASK}.", "criterion": None, "prompt": None}
    assert result["reviews"][0]["marks"][0]["comments"] == [
        received | {"anchor": typed | {"start": 53, "end": 57}}
    ]
