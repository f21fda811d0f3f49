"""Score forms with items, most of them in tabs that have gone stale."""

from decimal import Decimal

import pytest
from django.urls import reverse

from peerassess.assignments.marks import plain_mark
from peerassess.assignments.models import RubricItem
from peerassess.groups.scoring import score_by_hand
from peerassess.workflows.item_changes import change_item, change_points, delete_item
from tests.factories import make_member
from tests.forms import form_data
from tests.groups.pages import url
from tests.items.classes import make_items, tick, value_of
from tests.pages import rows_of, text_of
from tests.web.staff.test_import_mistakes import Importer

HTMX = {"HX-Request": "true"}


class Tab:
    """The answer's page, as it was when it was opened or last came back."""

    def __init__(self, client, answer):
        self.client, self.prefix = client, f"q{answer.question_id}"
        self.address = reverse("staff-answer", args=[answer.question.assignment.public_id, answer.pk])
        self.page = client.get(self.address)

    def save(self, **fields):
        typed = {f"{self.prefix}-{name}": value for name, value in fields.items()}
        self.page = self.client.post(self.address, form_data(self.page, f"{self.prefix}-comment") | typed)
        return self.page


@pytest.fixture
def client(client_of, instructor):
    return client_of(instructor)


@pytest.fixture
def item(question, instructor):
    return make_items(instructor, question, -1)[0]


def test_old_points_are_not_given_and_new_ones_not_unseen(answers, item, instructor, client):
    tab = Tab(client, answers[0])
    change_item(instructor, item, points=Decimal(-2))
    assert "Your ticks come to 1 of 3" in text_of(tab.save(items=item.pk, comment="Kept."))
    assert not answers[0].staff_scores.exists()
    assert tab.save().status_code == 302
    assert (value_of(answers[0]), answers[0].staff_scores.get().comment) == (3.33, "Kept.")


def test_a_deleted_item_is_named(question, answers, instructor, client):
    first, second = make_items(instructor, question, -1, -0.5)
    tab = Tab(client, answers[0])
    delete_item(instructor, first)
    assert "“Fault 1” has been deleted" in text_of(tab.save(items=[first.pk, second.pk]))
    tab.save()
    assert answers[0].staff_scores.get().items == [second.pk]


def test_a_typed_score_is_out_of_what_its_page_said(question, answers, instructor, client):
    before_items = Tab(client, answers[0])
    make_items(instructor, question, -1)
    out_of_three = Tab(client, answers[1])
    change_points(instructor, question, points=Decimal(20))
    assert "from 0 to 3." in text_of(out_of_three.save(value=4))
    before_items.save(value=2)
    out_of_three.save(value=2)
    assert list(map(value_of, answers[:2])) == [2, 6.67]


def test_a_new_comment_leaves_the_score_as_it_is_by_now(answers, item, instructor, client):
    score_by_hand(instructor, answers[0], plain_mark(Decimal("6.66")))
    tick(instructor, answers[1], item)
    typed, ticked = (Tab(client, each) for each in answers[:2])
    delete_item(instructor, item)
    assert [tab.save(comment="Good.").status_code for tab in (typed, ticked)] == [302, 302]
    assert list(map(value_of, answers[:2])) == [6.66, 10]


def test_a_colleagues_ticks_are_not_replaced_unseen(question, answers, instructor, client):
    first, second = make_items(instructor, question, -1, -0.5)
    tab = Tab(client, answers[0])
    tick(make_member(instructor.course, "instructor"), answers[0], first)
    assert "It is now “Fault 1”" in text_of(tab.save(items=second.pk))
    tab.save()
    assert value_of(answers[0]) == 8.33


def test_a_score_is_ticked_or_typed(answers, item, client):
    assert "Tick an item, or type a score." in text_of(Tab(client, answers[0]).save())
    assert "but not both" in text_of(Tab(client, answers[0]).save(items=item.pk, value=1))
    assert "not one of the available" in text_of(Tab(client, answers[0]).save(items="²"))


def test_a_group_is_refused_old_points(question, answers, item, instructor, client):
    data = form_data(client.get(url("ungrouped", question)), f"q{question.pk}-comment")
    data |= {"answers": [each.pk for each in answers], f"q{question.pk}-items": item.pk}
    change_item(instructor, item, points=Decimal(-2))
    assert "come to 1 of 3" in client.post(url("score", question), data, headers=HTMX).text
    change_item(instructor, item, points=Decimal(-1))
    client.post(url("score", question), data)
    assert set(map(value_of, answers)) == {6.67}


@pytest.mark.parametrize(
    ("line", "points", "text"),
    [
        ("−1 omits ductility", "-1", "omits ductility"),
        (" - 0,5:  2 errors", "-0.5", "2 errors"),
        ("+.25 <b>neat</b>", "0.25", "<b>neat</b>"),
        ("0 well put", "0", "well put"),
    ],
)
def test_an_item_is_made_from_one_line(question, client, line, points, text):
    assert "<b>neat" not in client.post(url("items-list", question), {"line": line}, headers=HTMX).text
    assert RubricItem.objects.values_list("points", "text").get() == (Decimal(points), text)


@pytest.mark.parametrize("line", ["", "2 errors", "-1", "omits units", "-1e9 x", "-99999999 x", "-1 \0"])
def test_any_other_line_is_refused(question, client, line):
    assert client.post(url("items-list", question), {"line": line}, headers=HTMX).status_code == 400
    assert not RubricItem.objects.exists()


def test_the_editor_counts_before_and_after_and_offers_undo(question, answers, instructor, client):
    item, fatal = make_items(instructor, question, -1, -3)
    tick(instructor, answers[0], item)
    tick(instructor, answers[1], item, fatal)
    address = url("items-edit", question, item.pk)
    editor = client.get(address)
    assert "2 scores use this item" in text_of(editor)
    change_item(instructor, item, text="A colleague's words")
    listing = client.post(address, form_data(editor, "points") | {"points": -2}, follow=True)
    assert "from −1 to −2. 2 scores changed. 1 of them kept its points." in text_of(listing)
    assert rows_of(listing) == [["−2", "A colleague's words", "2"], ["−3", "Fault 2", "1"]]
    client.post(url("items-undo", question, question.item_changes.first().pk))
    assert value_of(answers[0]) == 6.67


def test_an_assistant_is_told_beforehand(question, answers, item, instructor, assistant, client_of):
    tick(instructor, answers[0], item)
    editor = text_of(client_of(assistant).get(url("items-edit", question, item.pk)))
    assert "only an instructor can" in editor
    assert "Delete the item" not in editor


def test_taking_an_import_back_restores_a_score_at_todays_points(instructor, client):
    importer = Importer(client, instructor.course)
    assignment = importer.run(answers="answer,text\na,One").assignment
    answer = assignment.questions.get().answers.get()
    (item,) = make_items(instructor, answer.question, -1)
    tick(instructor, answer, item)
    transfer = importer.run(assignment, staff="answer,score\na,2")
    change_item(instructor, item, points=Decimal(-4))
    assert value_of(answer) == 2
    importer.take_back(transfer)
    assert (value_of(answer), answer.staff_scores.get().items) == (6, [item.pk])


def test_an_import_that_changes_only_a_comment_keeps_the_items(instructor, client):
    importer = Importer(client, instructor.course)
    assignment = importer.run(answers="answer,text\na,One").assignment
    answer = assignment.questions.get().answers.get()
    item, deleted = make_items(instructor, answer.question, -1, -2)
    tick(instructor, answer, item, deleted)
    delete_item(instructor, deleted)
    importer.run(assignment, staff="answer,score,comment\na,9,Nearly.")
    assert answer.staff_scores.values_list("value", "comment", "items").get() == (9, "Nearly.", [item.pk])
    importer.run(assignment, staff="answer,score\na,8")
    assert answer.staff_scores.values_list("value", "comment", "items").get() == (8, "Nearly.", [])
