"""Rating teammates, scoring, releasing and appealing."""

from peerassess.runs.execution import execute
from tests.histories.actions import action, has_grades

# Students


@action(2, 4, 3, where=lambda history: history.assignment.has_teammate_ratings)
def rate_teammates(history):
    student = history.random.choice([each for each in history.students if each.receipts] or history.students)
    if team := history.call(student, "get_teammate_ratings"):
        values = {each["member"]: history.random.randint(0, 5) for each in team["ratings"]}
        note, ratings = next(history.remarks), [{"member": pk, "value": values[pk]} for pk in values]
        is_saved = history.call(student, "rate_teammates", {"ratings": ratings, "note": note})
        assert bool(is_saved) == team["is_open"]
        if is_saved:
            work = history.assignment.submissions.get(authors=student.member)
            pinned = student.released
            assert not pinned or pinned["result"]["grade"]["submission_id"] != work.pk or not pinned["final"]
            before, _note = history.teammate_ratings.get((work.pk, student.member.pk), ({}, ""))
            history.teammate_ratings[work.pk, student.member.pk] = before | values, note
            student.private_notes.add(note)
        history.concerned = [
            each for each in history.students if each.member.pk in values and each is not student
        ]


@action(0, 1, 3, where=has_grades)
def appeal(history):
    student = history.random.choice(history.students)
    history.call(student, "raise_appeal", {"question": history.questions[0], "reason": "Please look again."})
    history.concerned = [student]


# Staff


@action(0, 2, 3, where=has_grades)
def score_an_answer(history):
    if answers := history.call(history.staff, "list_answers"):
        answer = history.random.choice(answers)
        if answer["question"] != history.questions[0]:
            mark = {"levels": [history.random.choice(each) for each in history.levels]}
        elif history.random.random() < 0.25:
            mark = {"value": history.random.randint(0, 10)}
        else:
            _add_an_item(history)
            mark = {"items": history.random.sample(sorted(history.items), min(2, len(history.items)))}
        if history.call(history.staff, "score_answer", mark, answer_id=answer["id"]):
            history.ticked.pop(answer["id"], None)
            if "items" in mark:
                history.ticked[answer["id"]] = mark["items"]


@action(0, 2, 4, where=lambda history: history.items)
def edit_an_item(history):
    pk, before = history.random.choice(sorted(history.items)), dict(history.items)
    ids = {"question_id": history.questions[0], "item_id": pk}
    if history.random.random() < 0.3:
        outcome = history.call(history.staff, "delete_item", **ids)
        del history.items[pk]
    else:
        history.items[pk] -= history.random.randint(1, 3)
        outcome = history.call(history.staff, "change_item", {"points": history.items[pk]}, **ids)
    history.item_changes.append((outcome["change"]["id"], {pk: before[pk]}))


@action(0, 1, 2, where=lambda history: history.item_changes)
def undo_an_edit(history):
    pk, before = history.item_changes.pop()
    assert history.call(history.staff, "undo_item_change", question_id=history.questions[0], change_id=pk)
    history.items |= before


@action(0, 1, 3, where=has_grades)
def run(history):
    if started := history.call(history.staff, "start_run", {"kind": "grading"}):
        execute(history.assignment.runs.get(pk=started["id"]))


@action(0, 1, 4, where=has_grades)
def release(history):
    """To the class, to those who have nothing open, or to one student."""
    one = history.random.choice(history.students).member.pk
    to = history.random.choice([{}, {"holds_back": True}, {"holds_back": True}, {"member": one}])
    history.log.append(f"    {to}")
    preview = history.call(history.staff, "preview_release", to)
    if preview and history.call(
        history.staff, "release_grades", to | {"fingerprint": preview["fingerprint"]}
    ):
        changed = set(preview["changed"])
        assert not changed & {each["member"] for each in preview["held_back"]}
        if "holds_back" in to:
            assert not changed & {*preview["ungraded"], *_in_dispute(history)}
        assert "member" not in to or changed <= {one}
        history.may_change_grades = [each for each in history.everyone if each.member.pk in changed]


@action(0, 1, 4, where=has_grades)
def decide_an_appeal(history):
    if waiting := [each for each in history.call(history.staff, "list_appeals") if not each["outcome"]]:
        decision = {"reply": "You are right.", "mark": {"value": 10}}
        if history.call(history.staff, "decide_appeal", decision, appeal_id=waiting[0]["id"]) is not None:
            answer = history.assignment.appeals.get(pk=waiting[0]["id"]).answer
            concerned = {waiting[0]["member"], *answer.submission.authors.values_list("pk", flat=True)}
            history.may_change_grades = [each for each in history.everyone if each.member.pk in concerned]
            history.ticked.pop(answer.pk, None)


def _add_an_item(history):
    item = {"text": next(history.remarks), "points": -history.random.randint(1, 4)}
    added = history.call(history.staff, "add_item", item, question_id=history.questions[0])
    history.items[added["id"]] = item["points"]


def _in_dispute(history):
    """The ids of those whose appeal is open, and of both sides of a flagged review."""
    flagged = [pk for pk, each in history.reviews.items() if each.is_flagged]
    sides = history.assignment.reviews.filter(public_id__in=flagged).values_list(
        "grader", "submission__authors"
    )
    appeals = history.assignment.appeals.filter(outcome="").values_list("member", flat=True)
    return {*appeals, *(pk for pair in sides for pk in pair)}
