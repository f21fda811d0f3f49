import pytest

import clustering
from peerassess.assignments.marks import plain_mark
from peerassess.groups import suggesting
from peerassess.groups.models import StoredSuggestion, Workspace
from peerassess.groups.scoring import score_by_hand
from peerassess.jobs.attempts import do_job_now
from peerassess.reviews.models import StaffScore
from peerassess.runs.encoders import vector_folder
from peerassess.runs.kept_vectors import KeptVectors
from peerassess.runs.snapshots import current_inputs
from peerassess.submissions.models import Answer
from peerassess.workflows.deleting_questions import contents_of, delete_question
from tests.groups.classes import LOST, RIGHT, WRONG, add_answer, answer_of, ids_of, make_quiz, teach
from tests.groups.pages import url


@pytest.fixture
def readings(monkeypatch):
    """An entry for each time that a refresh read the answers."""
    calls, real = [], suggesting.vectors_of
    monkeypatch.setattr(suggesting, "vectors_of", lambda *a, **k: calls.append(a) or real(*a, **k))
    return calls


def files(question):
    return list(vector_folder(question.assignment_id).glob("question-*"))


def score_and_refresh(marker, question, text):
    score_by_hand(marker, answer_of(question, text), plain_mark(10))
    do_job_now("suggestions", question.pk)


def test_a_refresh_reads_no_text_and_suggests_what_the_texts_would(question, assistant, readings):
    teach(assistant, question)
    expected = clustering.suggest(
        current_inputs(question).for_clustering(), encoder=clustering.Encoder("lexical")
    )
    stored = list(StoredSuggestion.objects.order_by("turn"))
    assert readings == []
    assert tuple(each.answer_id for each in stored) == expected.grade_next
    for each in stored:
        suggested = expected.answers[each.answer_id]
        assert each.confidence == pytest.approx(suggested.confidence)
        assert (each.value, tuple(each.similar)) == (suggested.score, suggested.similar)


def test_a_suggestion_names_the_graded_answers_most_like_it(question, assistant):
    teach(assistant, question)
    for texts in (RIGHT, WRONG, LOST):
        assert sorted(answer_of(question, texts[3]).suggestion.similar[:2]) == ids_of(question, texts[:2])


CHANGES = {
    "a late answer": lambda question: add_answer(question, "Magic"),
    "another text": lambda question: question.answers.filter(text=LOST[0]).update(text="Magic"),
    "another reference": lambda question: type(question).objects.update(reference="The tilt"),
    "another seed": lambda question: question.assignment.runs.update(seed=987),
    "a damaged file": lambda question: files(question)[0].write_bytes(b"PK\x03\x04"),
    "no file, as after a restore": lambda question: files(question)[0].unlink(),
}


@pytest.mark.parametrize("change", CHANGES)
def test_the_answers_are_read_again_once_after(question, assistant, readings, change):
    CHANGES[change](question)
    for text in RIGHT[:2]:
        score_and_refresh(assistant, question, text)
    assert (len(readings), len(files(question)), Workspace.objects.get().error) == (1, 1, "")


def test_vectors_of_an_answer_that_was_erased_meanwhile_are_not_kept(question):
    kept, read = KeptVectors(Workspace.objects.get().run, question), current_inputs(question).for_clustering()
    vectors = kept.load()
    Answer.objects.filter(text=LOST[0]).update(text="", is_opaque=True)
    kept.keep(vectors, read)
    assert files(question) == []


def test_they_go_with_their_question(course, instructor):
    question = make_quiz(course)
    question.assignment.submissions.update(is_imported=True)
    question.assignment.questions.create(position=9, prompt="Another")
    assert files(question)
    delete_question(instructor, question, contents_of(question))
    assert files(question) == []


def test_a_score_that_an_item_changed_is_something_new(question, assistant):
    teach(assistant, question)
    StaffScore.objects.filter(value=10).update(value=9, revised_at=question.assignment.submit_by)
    assert suggesting.is_stale(Workspace.objects.get())


def test_an_open_page_refreshes_without_a_worker_unless_texts_must_be_read(question, assistant, client_of):
    def poll():
        basis = {"basis": Workspace.objects.get().basis}
        return client_of(assistant).post(url("pulse", question), basis).get("HX-Trigger", "")

    score_by_hand(assistant, answer_of(question, RIGHT[0]), plain_mark(10))
    assert "workspace-changed" in poll()
    assert answer_of(question, RIGHT[1]).suggestion.value == 10

    add_answer(question, "Magic")
    assert poll() == ""
    assert suggesting.awaiting_refresh().exists()


def test_a_corrected_suggestion_leads_back_to_a_list_that_follows_it(question, assistant, client_of):
    teach(assistant, question)
    address = url("answer", question, answer_of(question, LOST[2]).pk) + "?from=suggestions"
    page = client_of(assistant).post(address, {f"q{question.pk}-value": 1}, follow=True)
    assert (page.context["by_hand"], page.context["is_stale"]) == (7, False)
