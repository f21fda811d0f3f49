"""Writing and handing in, and what staff change meanwhile."""

import json
from datetime import timedelta

from django.utils import timezone

from peerassess.reviews.tasks import allocate_due_reviews
from peerassess.submissions.drafts import writers_with
from tests.forms import form_data
from tests.histories.actions import action, is_without_grades, stage_of
from tests.histories.invariants import no_word_leaves_a_draft
from tests.histories.world import TEAMS, words_in
from tests.reviews.pages import url

# Students


@action(8, 2, 1)
def type_a_word(history, student=None, question=None):
    student, form = _typing(history, student, question)
    if form:
        address = url("work-autosave", history.assignment)
        response = student.browser.post(address, form)
        if response.status_code == 409:
            response = student.browser.post(address, form | {"keep_both": "yes"})
        answer = response.json()
        assert response.status_code == 200 or answer["is_kept"], answer
        student.written |= form.new_words
        if response.status_code == 200:
            student.tab = form | {"revision": answer["revision"], "base": ""} | answer.get("values", {})
    history.concerned = [student]


@action(3, 1, 0)
def type_in_a_tab_that_is_out_of_date(history):
    """The same answer has been saved from elsewhere since the tab was opened."""
    student, question = history.random.choice(history.students), history.random.choice(history.questions)
    _open_a_tab(history, student)
    writers = writers_with(student.member, history.assignment)
    other = history.random.choice([each for each in history.students if each.member in writers])
    use_the_api(history, other, question)
    no_word_leaves_a_draft(history)
    type_a_word(history, student, question)


@action(8, 2, 1)
def hand_in(history):
    student, form = _typing(history)
    if form:
        could = history.call(student, "get_standing")["can_hand_in"]
        response = student.browser.post(url("work", history.assignment), form | {"action": "hand-in-anyway"})
        if response.status_code == 200:  # It asks whether late work is meant.
            form_again = form_data(response, "revision") | {"action": "hand-in-anyway"}
            response = student.browser.post(url("work", history.assignment), form_again)
        assert response.status_code in ((302, 409) if could else (400,))
        if response.status_code == 302:
            receipt = history.call(student, "get_own_submission")["receipts"][-1]
            _note_receipt(history, receipt, form.new_words)
        if response.status_code == 302 or "Your text is kept. It" in response.text:
            student.written |= form.new_words
    history.concerned = [student]


@action(2, 1, 0)
def use_the_api(history, student=None, question=None):
    student, word = student or history.random.choice(history.students), next(history.words)
    question = question or history.random.choice(history.questions)
    history.log.append(f"    {student}: {word}")
    draft = history.call(student, "get_draft")
    answers = [{"question": each["question"], "text": each["text"]} for each in draft["answers"]]
    next(each for each in answers if each["question"] == question)["text"] += f" {word}"
    operation = history.random.choice(["save_draft", "hand_in"])
    body = {"revision": draft["revision"], "answers": answers}
    answer = history.call(
        student, operation, body | ({"despite_warnings": True} if operation == "hand_in" else {})
    )
    assert answer or "Your text is kept" in history.log[-1]
    student.written.add(word)
    if answer and operation == "hand_in":
        _note_receipt(history, answer, {word})
    history.concerned = [student]


@action(4, 0, 0, where=is_without_grades)
def make_final(history):
    student = history.random.choice([each for each in history.students if each.receipts] or history.students)
    if history.call(student, "make_final"):
        assert not history.call(student, "get_standing")["can_hand_in"]
    history.concerned = [student]


# Staff


@action(4, 2, 2)
def change_a_team(history):
    student, team = history.random.choice(history.everyone), history.random.choice([*TEAMS, ""])
    history.log.append(f"    {student} to “{team}”")
    assert history.call(history.staff, "change_member", {"team": team}, member_id=student.member.pk)
    history.concerned = [student]


@action(3, 2, 1)
def move_in_the_assignment(history):
    student = history.random.choice(history.students)
    team = history.random.choice(
        [{}, *({"team": each["id"]} for each in history.call(history.staff, "list_teams"))]
    )
    if plan := history.call(history.staff, "preview_move", team, member_id=student.member.pk):
        history.log.append(f"    {plan['notes']}")
        body = team | {"fingerprint": plan["fingerprint"]}
        assert history.call(history.staff, "move_student", body, member_id=student.member.pk) is not None


@action(1, 1, 1)
def move_the_dates(history):
    names = history.random.choice([["submit_by"], ["review_by"], ["submit_by", "review_by"]])
    shift = timedelta(hours=history.random.choice([-12, 12, 30]))
    dates = {name: (getattr(history.assignment, name) + shift).isoformat() for name in names}
    history.log.append(f"    {names} by {shift}")
    history.call(history.staff, "change_assignment", dates)


@action(1, 2, 1)
def give_an_extension(history):
    student, days = history.random.choice(history.students), history.random.choice([0, 1, 2])
    history.log.append(f"    {student}: {days} days")
    extra = {"hand_in_days": days, "review_days": history.random.choice([0, days])}
    history.call(history.staff, "give_extension", extra, member_id=student.member.pk)
    history.concerned = [student]


@action(1, 1, 1)
def drop_or_restore(history):
    dropped = [each for each in history.everyone if each.is_dropped]
    student = history.random.choice(dropped * 6 + history.students * (len(dropped) < 2))
    operation = "restore_member" if student.is_dropped else "drop_member"
    history.log.append(f"    {operation}: {student}")
    assert history.call(history.staff, operation, member_id=student.member.pk) is not None
    student.is_dropped = not student.is_dropped
    history.concerned = [student]


@action(0, 2, 1)
def accept_late_text(history):
    if kept := history.call(history.staff, "list_kept_texts"):
        text = history.random.choice(kept)
        if receipt := history.call(history.staff, "accept_kept_text", text_id=text["id"]):
            _note_receipt(history, receipt, words_in(str(text)))
            history.in_drafts.clear()  # It replaces one, which is kept in its turn.
            history.concerned = [each for each in history.students if receipt["id"] in each.receipts]


def keep_pace(history, share_of_steps):
    """The action that is due, if any, so that even a short history gets to reviewing and to grading."""
    stage_due = (share_of_steps >= 0.35) + (share_of_steps >= 0.65)
    if (stage := stage_of(history)) >= stage_due:
        return None
    work = history.assignment.submissions.not_withdrawn()
    if stage == 0 and work.count() < 3 and share_of_steps < 0.45:
        return hand_in
    return pass_the_deadline


def pass_the_deadline(history):
    deadline = history.assignment.review_by if stage_of(history) else history.assignment.submit_by
    history.clock.move_to(deadline + timedelta(hours=history.random.choice([1, 3, 19])))
    allocate_due_reviews()


@action(4, 2, 1)
def let_time_pass(history):
    history.clock.shift(timedelta(hours=history.random.choice([1, 2, 13, 25])))
    history.log.append(f"    {timezone.now() - history.assignment.submit_by} after the deadline")
    allocate_due_reviews()


class TypedForm(dict):
    new_words = frozenset()


def _open_a_tab(history, student):
    page = student.browser.get(url("work", history.assignment))
    student.seen |= words_in(page.text)
    student.tab = form_data(page, "revision") if 'id="work"' in page.text else student.tab


def _typing(history, student=None, question=None):
    """Someone adds a word, in a new tab or in the one that they left open. Else there is no form."""
    if student is None:
        student = history.random.choice(history.students)
        if student.tab is None or history.random.random() < 0.4:
            _open_a_tab(history, student)
    if student.tab is None:
        return student, None
    name, word = f"answer-{question or history.random.choice(history.fields)}", next(history.words)
    history.log.append(f"    {student}: {word}")
    before = student.tab[name]
    base = history.random.choice([json.dumps({name: [before]}), ""])  # Without scripts, there is none.
    form = TypedForm(student.tab | {name: f"{before} {word}", "base": base})
    form.new_words = {word}
    return student, form


def _note_receipt(history, receipt, words):
    for student in history.everyone:
        if student.member.name in receipt["authors"]:
            student.receipts[receipt["id"]] |= words
