"""What holds after every step.

What is stored is checked for everyone. Pages are slow, so after a step one student reads theirs, and all do
when the history ends.
"""

import re

from peerassess.grades.models import TeamAssessment
from peerassess.grades.teammates.teams import rated_teams
from peerassess.reviews.comment_words import comments_by_review
from peerassess.reviews.models import Comment, StaffScore
from peerassess.submissions.access import versions_of
from peerassess.submissions.drafts import holder_of
from peerassess.submissions.models import Version
from peerassess.submissions.passages import Passages
from tests.histories.world import MIN_COMMENT_WORDS, remarks_in, words_in
from tests.pages import text_of
from tests.reviews.pages import url

STORED, ON_PAGES = [], []


def stored(invariant):
    STORED.append(invariant)
    return invariant


def on_pages(invariant):
    ON_PAGES.append(invariant)
    return invariant


@stored
def no_word_leaves_a_draft(history):
    """Nobody deletes one, so it would have been overwritten, even if a receipt still shows it."""
    for pk, texts in history.assignment.drafts.values_list("pk", "texts"):
        words = words_in(str(texts))
        assert history.in_drafts.get(pk, set()) <= words
        history.in_drafts[pk] = words


@stored
def every_acknowledged_text_is_stored_where_pages_look(history):
    """In the draft that someone has now, in a hand-in, or among the kept texts."""
    assignment = history.assignment
    drafts = list(assignment.drafts.values("assignment_id", "member_id", "team_id", "texts"))
    texts = [*Version.objects.values_list("texts"), *assignment.kept_texts.values_list("texts")]
    for student in history.everyone:
        holder = holder_of(student.member, assignment)
        own = [each["texts"] for each in drafts if holder.items() <= each.items()]
        if not student.is_dropped:
            student.seen |= words_in(str(own))
        texts += own
    words = words_in(str(texts))
    for student in history.everyone:
        assert student.written <= words, student


@stored
def every_receipt_is_still_theirs(history):
    for student in (each for each in history.everyone if each.receipts):
        texts = dict(versions_of(student.member, history.assignment).values_list("public_id", "texts"))
        for receipt, words in student.receipts.items():
            assert words <= words_in(str(texts[receipt])), (student, receipt)


@stored
def nobody_reviews_their_own_work(history):
    """After a review is finished, a new teammate may bring its words into the reviewer's draft."""
    by_id = {each.member.pk: each for each in history.everyone}
    reviews = history.assignment.reviews.peer().exclude(state="cancelled")
    for pk, state, grader, author, text in reviews.values_list(
        "pk", "state", "grader", "submission__authors", "submission__answers__text"
    ):
        assert grader != author, by_id[grader]
        seen = by_id[grader].seen
        if state == "finished":
            seen = history.seen_by_then.setdefault(pk, set(seen))
        assert not words_in(text) & (by_id[grader].written | seen), by_id[grader]


@stored
def every_comment_is_still_on_its_word(history):
    comments = Comment.objects.on_passages().select_related("answer")
    assert {each.key: Passages(each.answer).find(each.anchor).quote for each in comments} == history.comments


@stored
def every_finished_review_has_its_words(history):
    finished = history.assignment.reviews.filter(state="finished")
    texts = comments_by_review(finished)
    for review in finished:
        written, text = history.reviews[review.public_id], " ".join(texts[review.pk])
        assert remarks_in(text) == written.on_passages | written.others, written
        assert review.comment_words == len(set(re.findall(r"\w+", text.lower()))) >= MIN_COMMENT_WORDS, (
            written
        )


@stored
def every_teammate_rating_is_as_it_was_given(history):
    given = TeamAssessment.objects.prefetch_related("teammate_ratings")
    found = {
        (each.submission_id, each.rater_id): (
            {rating.member_id: rating.value for rating in each.teammate_ratings.all()},
            each.note,
        )
        for each in given
    }
    assert found == history.teammate_ratings


@stored
def a_factor_is_within_the_cap_and_needs_a_rating(history):
    for team in rated_teams([history.assignment]) if history.teammate_ratings else ():
        given = (history.teammate_ratings.get((team.work.pk, pk), ({}, ""))[0] for pk in team.authors)
        rated = {pk for values in given for pk in values}
        for pk, factor in team.factors.items():
            assert abs(factor - 1) * 100 <= (history.assignment.teammate_cap if pk in rated else 0), pk


@stored
def every_score_follows_its_items(history):
    scores = StaffScore.objects.filter(answer__in=history.ticked)
    for answer, value in scores.values_list("answer", "value"):
        assert value == max(0, 10 + sum(history.items.get(pk, 0) for pk in history.ticked[answer])), answer


@stored
def no_released_grade_moves_unasked(history):
    rows = history.assignment.released_grades.current().values("member", "final", "points", "result")
    pinned = {row["member"]: row for row in rows}
    for student in history.everyone:
        if student in history.may_change_grades:
            student.released, student.result = pinned.get(student.member.pk), None
        assert student.released == pinned.get(student.member.pk), student


@stored
def no_rating_counts_once_its_author_has_a_score(history):
    for student in (each for each in history.everyone if each.released):
        counted = student.member.ratings.exclude(counted_helpfulness=None)
        now = set(counted.values_list("review", "counted_helpfulness"))
        assert now <= history.counted_ratings.setdefault(student, now), student


@on_pages
def no_score_shows_before_the_release(history, student):
    if not student.released and (result := history.result(student)):
        marks = [mark for review in result["reviews"] for mark in review["marks"]]
        assert all(mark["value"] is None for mark in marks), student
        if not history.assignment.is_feedback_only:
            assert result["grade"] is None, student
            assert not any(mark["levels"] for mark in marks), student
            assert not any(each["staff"] for each in result["feedback"]), student


@on_pages
def an_author_reads_the_comments_on_their_work_and_no_name(history, student):
    """Those of finished reviews that count. A release shows them as they were, less any excluded since."""
    if not (result := history.result(student)):
        return
    ids = history.assignment.reviews.filter(submission__authors=student.member).values_list("public_id")
    written = {pk: history.reviews[pk] for (pk,) in ids if pk in history.reviews}
    shown = {each["id"]: remarks_in(str(each["marks"])) for each in result["reviews"]}
    if student.released:
        assert not any(history.reviews[pk].is_excluded for pk in shown), student
    else:
        assert shown == {pk: each.for_author for pk, each in written.items() if each.for_author}, student
    assert not history.named_in(str([each["marks"] for each in result["reviews"]])), student


@on_pages
def a_reviewer_reads_their_replies_and_no_name(history, student):
    """Where there are grades, only once they can no longer answer a rating with another score."""
    if not any(each.replies for each in history.reviews.values()):
        return
    own = history.call(student, "list_own_reviews")
    for each in own:
        written = history.reviews.get(each["id"])
        replies = set(written.replies.values()) if written and not written.is_excluded else set()
        if each["rating"] or history.assignment.is_feedback_only:
            assert remarks_in(str(each["rating"])) == replies, student
    assert not history.named_in(str(own)), student
    if any(each["rating"] for each in own) and not history.assignment.is_feedback_only:
        assert history.call(student, "get_standing")["review_barrier"] == "closed", student


@on_pages
def nobody_reads_a_teammates_note(history, student):
    if notes := set().union(*(each.private_notes for each in history.everyone if each is not student)):
        shown = [history.call(student, "get_teammate_ratings"), history.result(student)]
        assert not notes & remarks_in(f"{shown} {history.page(student, 'work').text}"), student


@on_pages
def a_released_grade_reads_the_same(history, student):
    if student.released:
        grade = history.result(student)["grade"]
        assert student.result in (None, grade), student
        student.result = grade


@on_pages
def every_receipt_opens(history, student):
    """Each is read once when it is new, and again when the history ends."""
    for receipt, words in student.receipts.items():
        if history.has_ended or receipt not in student.in_receipts:
            page = history.page(student, "work-receipt", receipt)
            student.in_receipts[receipt] = words_in(page.text)
            assert student.member.name in text_of(page), (student, receipt)
            assert words <= student.in_receipts[receipt], (student, receipt)


@on_pages
def every_acknowledged_text_can_be_reached(history, student):
    work = history.page(student, "work").text
    receipts = re.findall(r"/receipts/(\w+)/", work)
    for each in set(receipts) - student.in_receipts.keys():
        student.in_receipts[each] = words_in(history.page(student, "work-receipt", each).text)
    own = words_in(work).union(*(student.in_receipts[each] for each in receipts))
    student.seen |= own
    lost, staff_pages = student.written - own, _pages_for_staff(history)
    while lost and (page := next(staff_pages, None)):
        lost -= words_in(page.text)
    assert not lost, student


@on_pages
def home_editor_and_reviews_agree(history, student):
    home, work, reviews = (history.page(student, route) for route in ("home", "work", "reviews"))
    said = text_of(home)
    may_write = {
        "home": bool(re.search("Hand in by|Late work is accepted until|You can replace it until", said)),
        "editor": 'id="work"' in work.text,
        "reviews": bool(re.search("Hand in your own work first|has not begun for you", text_of(reviews))),
    }
    assert len(set(may_write.values())) == 1, (student, may_write)
    offers_review = url("reviews-next", history.assignment) in reviews.text
    assert not (offers_review and may_write["editor"]), student
    assert offers_review or "to write by" not in said, student
    owed = re.search(r"You have (\d+ reviews? to write)", text_of(reviews))
    assert not owed or owed[1] in said, student


def _pages_for_staff(history):
    for each in Version.objects.filter(submission__assignment=history.assignment):
        yield history.page(history.staff, "staff-progress-receipt", each.public_id)
    for each in history.everyone:
        yield history.page(history.staff, "staff-progress-student", each.member.pk)
