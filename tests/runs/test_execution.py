from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

import grading
from peerassess.accounts.models import User
from peerassess.refusals import Refused
from peerassess.reviews.models import Review, Score, StaffScore
from peerassess.runs import engines, execution, reports, snapshots
from peerassess.runs.control import cancel_run, start_run
from peerassess.runs.encoders import model_folder
from peerassess.runs.execution import execute
from peerassess.runs.models import ClusterPlacement, Run
from peerassess.runs.snapshots import inputs_of
from peerassess.submissions.models import Answer
from peerassess.workflows.setup import AS_PUBLISHED
from tests.clustering.classes import needs_neural
from tests.factories import make_assignment, make_member, make_question, make_review, make_submission
from tests.runs.classes import make_class, score_by_staff


def run_of(assignment, kind="grading", **options):
    return execute(start_run(assignment, kind, **options))


def grades_of(run):
    return dict(run.answer_results.values_list("answer", "grade"))


@pytest.mark.parametrize("method", grading.METHODS)
def test_a_grading_run_stores_what_the_library_computes(course, method):
    assignment = make_class(course, method=method)
    run = run_of(assignment, seed=3)

    rows = Score.objects.values_list("review__grader", "answer", "value")
    reviews = [(grader, answer, float(value)) for grader, answer, value in rows]
    texts = dict(Answer.objects.values_list("pk", "text"))
    expected = grading.grade(reviews, texts, options=grading.Options(method, seed=3))

    assert (run.state, run.method, run.seed, run.attempt) == ("finished", method, 3, 1)
    assert set(
        run.answer_results.values_list("answer", "rank", "grade", "low", "high", "factorization_rank")
    ) == {
        (each.answer, each.rank, each.grade, each.low, each.high, each.factorization_rank)
        for each in expected.answers
    }
    assert set(run.grader_results.values_list("grader", "grade", "cosine_grade")) == {
        (each.grader, each.grade, each.cosine_grade) for each in expected.graders
    }
    for row in run.answer_results.all():
        assert row.mean + row.for_graders + row.for_text + row.for_scale == pytest.approx(row.grade, abs=1e-3)


def test_a_clustering_run_places_every_readable_answer(course):
    assignment = make_class(course, 30, words=80)
    blank, scan, original, copy = Answer.objects.order_by("pk")[:4]
    Answer.objects.filter(pk=blank.pk).update(text="")
    Answer.objects.filter(pk=scan.pk).update(is_opaque=True)
    Answer.objects.filter(pk=copy.pk).update(text=f"{original.text} indeed")

    run = run_of(assignment, "clustering", groups=4)
    question_run, placed = run.question_runs.get(), ClusterPlacement.objects.filter(cluster__run=run)
    assert (run.state, run.clusters.count(), question_run.answers) == ("finished", 4, 29)
    assert sorted(placed.values_list("order", flat=True)) == list(range(1, 30))
    assert not placed.filter(answer=scan).exists()
    assert placed.get(cluster__is_blank=True).answer == blank
    assert list(question_run.near_copies.values_list("first", "second")) == [(original.pk, copy.pk)]
    assert len(question_run.elbow) > 4


def test_each_question_with_answers_gets_a_question_run(course):
    assignment = make_class(course, questions=3)
    make_question(assignment)
    run = run_of(assignment)
    assert list(run.question_runs.values_list("answers", "peer_scores", "progress")) == [(12, 60, 1)] * 3


def test_the_grid_search_is_an_option(course):
    assignment = make_class(course, 30)
    plain, searched = (run_of(assignment, grid_search=wanted).question_runs.get() for wanted in (False, True))
    assert "held_out_auc" not in plain.parameters
    assert 0.5 < searched.parameters["held_out_auc"] <= 1


def test_as_published_grades_by_the_factorization_and_its_cosines(course):
    run = run_of(make_class(course, **AS_PUBLISHED))
    assert run.answer_results.get(factorization_rank=1).rank == 1
    for row in run.grader_results.exclude(cosine_grade=None):
        assert row.grade == pytest.approx(row.cosine_grade, abs=1e-3)


@needs_neural
def test_as_published_asks_for_five_scores_and_then_trains_on_them(course, instructor):
    assignment = make_class(course, 8, words=3, **AS_PUBLISHED)
    with pytest.raises(Refused, match="learns from staff scores"):
        run_of(assignment, "clustering")
    assert not assignment.runs.exists()

    score_by_staff(instructor, assignment, [0, 10, 0, 10, 0, 10, 0])
    run = run_of(assignment, "clustering")
    assert run.state == "finished"
    question_run = run.question_runs.get()
    assert (len(question_run.trained_on), reports.group_measures(question_run).answers) == (5, 2)

    assert model_folder(run).exists()
    assignment.encoder = "lexical"
    run_of(assignment, "clustering")
    assert not model_folder(run).exists()


@pytest.mark.parametrize("origin", StaffScore.Origin.values)
def test_only_scores_by_hand_calibrate_or_measure(assignment, instructor, origin):
    before = grades_of(run_of(assignment))
    scored = score_by_staff(instructor, assignment, [0, 1, 0, 2, 1, 0], origin)
    graded, grouped = run_of(assignment), run_of(assignment, "clustering")

    moved = [grade < before[answer] for answer, grade in grades_of(graded).items() if answer not in scored]
    by_hand = origin == "hand"
    assert moved == [by_hand] * 6
    assert bool(graded.question_runs.get().comparison) == by_hand
    assert bool(reports.group_measures(grouped.question_runs.get())) == by_hand


def test_only_finished_peer_reviews_of_final_work_go_in(course):
    assignment = make_assignment(course, "grading")
    author, leaver, late, *graders = (make_member(course) for _ in range(8))
    work = make_submission(assignment, author)
    make_review(work, graders[0], 7)
    make_review(work, graders[1], 1, excluded_at=timezone.now())
    make_review(work, graders[2], 1, state=Review.State.LEASED)
    make_review(work, graders[3], 1, state=Review.State.DECLINED)
    make_review(work, author, 1, kind=Review.Kind.SELF)
    make_review(make_submission(assignment, leaver, withdrawn_at=timezone.now()), graders[0], 1)
    make_submission(assignment, late, final_at=timezone.now() + timedelta(days=1))

    inputs, answer = inputs_of(run_of(assignment).question_runs.get()), work.answers.get()
    assert inputs.reviews == [(graders[0].pk, answer.pk, 7)]
    assert list(inputs.texts) == [answer.pk]


def test_the_engines_never_see_an_authors_name(course):
    assignment, author = make_assignment(course, "grading"), make_member(course, name="Imogen Varga")
    User.objects.update(name="Immy")
    make_submission(assignment, author, text="It is admissible, says Immy. Imogen Varga")
    (text,) = snapshots.current_inputs(assignment.questions.get()).texts.values()
    assert text == "It is admissible, says ‹name hidden›. ‹name hidden›"


def test_a_snapshot_outlasts_later_reviews_but_not_an_erased_text(assignment):
    question_run = run_of(assignment).question_runs.get()
    before = inputs_of(question_run)
    Score.objects.update(value=0)
    assert inputs_of(question_run) == before
    assert before.text_digest == question_run.text_digest

    erased = Answer.objects.earliest("pk").pk
    Answer.objects.filter(pk=erased).update(text="", is_opaque=True)
    after = inputs_of(question_run)
    assert after.texts[erased] is None
    assert after.text_digest != question_run.text_digest


def test_a_snapshot_is_of_one_moment_and_holds_up_no_writer(transactional_db, course, monkeypatch):
    assignment, capture = make_class(course, questions=2), snapshots._capture
    other = connection.copy()

    def capture_while_another_writes(*arguments):
        with other.cursor() as cursor:
            snapshot = capture(*arguments)
            cursor.execute(f"DELETE FROM {Score._meta.db_table}")
        return snapshot

    monkeypatch.setattr(snapshots, "_capture", capture_while_another_writes)
    _, taken = snapshots.take_snapshots(assignment)
    other.close()
    assert [snapshot.question_run.peer_scores for snapshot in taken] == [60, 60]
    assert not Score.objects.exists()


def test_progress_rises_while_the_earlier_results_stay_in_use(course, monkeypatch):
    assignment = make_class(course, questions=2)
    earlier, run, seen = run_of(assignment), start_run(assignment, "grading"), []

    def watched(attempt, run, inputs, report):
        def look(share):
            report(share)
            assert Run.objects.current(assignment, "grading") == earlier
            seen.append(reports.with_progress(Run.objects.filter(pk=run.pk)).get().progress)

        engines.grade_questions(attempt, run, inputs, look)

    monkeypatch.setattr(execution, "REPORT_SECONDS", 0)
    monkeypatch.setattr(execution, "grade_questions", watched)
    execute(run)
    assert seen == sorted(seen)
    assert seen[0] < 0.1
    assert seen[-1] == pytest.approx(1 - execution.STORING)
    assert Run.objects.current(assignment, "grading") == run


def test_a_run_cancelled_midway_stores_no_more(course, monkeypatch):
    assignment = make_class(course, questions=3)
    run = start_run(assignment, "grading")

    store_grades = engines._store_grades

    def cancelled_meanwhile(*arguments):
        store_grades(*arguments)
        cancel_run(run)

    monkeypatch.setattr(engines, "_store_grades", cancelled_meanwhile)
    assert (execute(run).state, run.answer_results.count()) == ("cancelled", 12)
    assert Run.objects.current(assignment, "grading") is None
