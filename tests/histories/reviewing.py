"""Writing reviews, and what authors and staff do about them. Everybody signs what they write."""

import re

from tests.histories.actions import action, is_without_grades
from tests.histories.world import WrittenReview, remarks_in, words_in


@action(1, 16, 1)
def review(history):
    student = history.random.choice(history.students)
    is_asked = "to write by" in student.browser.get("/").text
    opened = history.call(student, "start_review", {})
    assert opened or not is_asked, "The home page asks for a review that cannot be begun."
    if opened:
        assert not words_in(str(opened)) & (student.seen | student.written)
        assert not history.named_in(str(opened["answers"]) + str(opened["revision"]))
        _read_the_revision(history, opened)
        written = history.reviews.setdefault(opened["review"]["id"], WrittenReview(student))
        if not any(each.others for each in history.reviews.values() if each.reviewer is student):
            assert student.released or not history.call(student, "get_result"), "They have reviewed nothing."
        _comment_on_a_word(history, written, opened)
        if history.random.random() < 0.8:
            assert _finish(history, written, opened)
    history.concerned = [student]


@action(0, 3, 1, where=lambda history: _finished(history))
def correct_a_review(history):
    pk, written = history.random.choice(_finished(history))
    if opened := history.call(written.reviewer, "get_own_review", review_id=pk):
        assert remarks_in(str(opened["answers"])) == written.others
        _finish(history, written, opened)
        _comment_on_a_word(history, written, opened)
    history.concerned = _authors_of(history, pk)


@action(0, 3, 6, where=lambda history: _finished(history))
def rate_a_review(history):
    pk, written = history.random.choice(_finished(history))
    for author in _authors_of(history, pk)[:1]:
        result, remark = history.call(author, "get_result"), next(history.remarks)
        rating = {"helpfulness": history.random.randint(1, 3), "reply": f"{remark}, says {author}."}
        is_saved = history.call(author, "rate_review", rating, review_id=pk) is not None
        assert is_saved == bool(result and pk in [each["id"] for each in result["reviews"]])
        if is_saved:
            written.replies[author] = remark
    history.concerned = [written.reviewer]


@action(0, 0, 2, where=lambda history: _finished(history) and not is_without_grades(history))
def flag_a_review(history):
    pk, written = history.random.choice(_finished(history))
    for author in _authors_of(history, pk)[:1]:
        if history.call(author, "flag_review", {"reason": "It is rude."}, review_id=pk) is not None:
            written.is_flagged = True


@action(0, 1, 2, where=lambda history: _finished(history))
def exclude_or_restore_a_review(history):
    pk, written = history.random.choice(_finished(history))
    operation, body = ("restore_review", None) if written.is_excluded else ("exclude_review", {})
    assert history.call(history.staff, operation, body, review_id=pk) is not None
    written.is_excluded, written.is_flagged = not written.is_excluded, False
    history.concerned = _authors_of(history, pk)


def _finished(history):
    return [(pk, each) for pk, each in history.reviews.items() if each.others]


def _authors_of(history, review_id):
    """Those on the roster, in any order."""
    ids = history.assignment.reviews.filter(public_id=review_id).values_list("submission__authors", flat=True)
    authors = [each for each in history.students if each.member.pk in ids]
    return history.random.sample(authors, len(authors))


def _finish(history, written, opened):
    """Whether it was saved. One that says too little is tried first."""
    student, ids = written.reviewer, {"review_id": opened["review"]["id"]}
    plain, with_rubric = history.questions
    marks = [
        {"question": plain, "value": history.random.randint(0, 10)},
        {"question": with_rubric, "levels": [history.random.choice(each) for each in history.levels]},
    ]
    topics = [
        {name: each[name] for name in ("criterion", "prompt")}
        for each in opened["answers"][1]["asked_comments"]
    ]
    body = {"marks": marks, "despite_warnings": True}
    if len(written.on_passages) < 3:
        curt = [each | {"text": "Good."} for each in topics]
        assert not history.call(student, "finish_review", body | {"asked_comments": curt}, **ids)
    marks[0]["comment"] = f"{next(history.remarks)}, says {student}."
    body["asked_comments"] = [each | {"text": f"{next(history.remarks)} {student}"} for each in topics]
    if is_saved := history.call(student, "finish_review", body, **ids) is not None:
        written.others = remarks_in(str(body))
    return is_saved


def _comment_on_a_word(history, written, opened):
    for answer in opened["answers"]:
        if words := sorted(words_in(answer["text"])):
            word, remark = history.random.choice(words), next(history.remarks)
            start = re.search(rf"\b{word}\b", answer["text"]).start()
            body = {"text": remark, "anchor": {"kind": "words", "quote": word, "start": start}}
            ids = {
                "review_id": opened["review"]["id"],
                "question_id": answer["question"],
                "comment_id": remark,
            }
            if history.call(written.reviewer, "put_review_comment", body, **ids):
                history.comments[remark] = word
                written.on_passages.add(remark)
            else:
                assert written.others, "A review that has just been opened takes no comment."


def _read_the_revision(history, opened):
    """It comes with the note that was handed in, and with one draft, its comments and what was changed."""
    if not history.earlier:
        return
    work = history.assignment.submissions.get(reviews__public_id=opened["review"]["id"])
    assert words_in(opened["revision"]["change_note"]) == words_in(work.versions.last().change_note)
    now = {each["question"]: words_in(each["text"]) for each in opened["answers"]}
    for each in opened["revision"]["answers"]:
        (before,) = words_in(each["earlier_text"])
        assert remarks_in(str(each["earlier_comments"])) == {history.earlier[before]}
        added = " ".join(stretch["text"] for stretch in each["changes"] if stretch["edit"] == "added")
        assert words_in(added) == now[each["question"]] - {before}
