"""What holds after every step.

What is stored is checked for everyone. Pages are slow, so after a step one student reads theirs, and all do
when the history ends.
"""

import re

from peerassess.reviews.models import Comment
from peerassess.submissions.access import versions_of
from peerassess.submissions.drafts import holder_of
from peerassess.submissions.models import Version
from peerassess.submissions.passages import Passages
from tests.histories.world import words_in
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
    by_id = {each.member.pk: each for each in history.everyone}
    reviews = history.assignment.reviews.peer().exclude(state="cancelled")
    for grader, author, text in reviews.values_list(
        "grader", "submission__authors", "submission__answers__text"
    ):
        assert grader != author, by_id[grader]
        assert not words_in(text) & (by_id[grader].written | by_id[grader].seen), by_id[grader]


@stored
def every_comment_is_still_on_its_word(history):
    comments = Comment.objects.on_passages().select_related("answer")
    assert {each.key: Passages(each.answer).find(each.anchor).quote for each in comments} == history.comments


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
    if not student.released and (result := history.call(student, "get_result")):
        scores = {mark["value"] for review in result["reviews"] for mark in review["marks"]}
        assert {result["grade"], *scores} == {None}, student


@on_pages
def a_released_grade_reads_the_same(history, student):
    if student.released:
        grade = history.call(student, "get_result")["grade"]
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
