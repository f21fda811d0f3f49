"""Taking an import back. What it added goes and what it changed is restored, but never at the cost of work
that was done since: a row that someone changed or built on stays, with everything that it needs."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Model, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.assignments.models import Assignment, FixedTeam, Question
from peerassess.batches import in_batches
from peerassess.courses import log
from peerassess.courses.models import Event, Mail, Membership, PersonalLink, Section, Team
from peerassess.courses.roster import RosterEntry, lock_roster
from peerassess.grades.models import Claim, Release
from peerassess.groups.models import AnswerGroup, GroupPlacement, StoredSuggestion, Workspace, WorkspaceStep
from peerassess.lms.relations import relations_to
from peerassess.lms.transfers.changes import MOST_LISTED
from peerassess.lms.transfers.journal import JOURNALLED, Journal, Values
from peerassess.lms.transfers.models import File, Transfer
from peerassess.refusals import Conflict, Refused
from peerassess.reviews.allocation.loads import shift_loads
from peerassess.reviews.comment_words import recount
from peerassess.reviews.item_scores import catch_up_with_items
from peerassess.reviews.models import AdvanceAllocation, FormerTeam, Review, ReviewHold, Score, StaffScore
from peerassess.runs.control import cancel_run
from peerassess.runs.encoders import delete_vectors
from peerassess.runs.models import Run
from peerassess.submissions.models import Answer, Authorship, Draft, Submission
from peerassess.workflows.deleting_questions import has_students_writing
from peerassess.workflows.roster import save_roster

Key = tuple[type[Model], int]

# Rows that only follow from others, and are nobody's work. So is all that runs have stored.
_DERIVED = {Event, Mail, PersonalLink, FixedTeam, FormerTeam, AdvanceAllocation, Claim, Transfer}
_DERIVED |= {
    ReviewHold,
    Workspace,
    AnswerGroup,
    WorkspaceStep,
    StoredSuggestion,
    Draft.former_writers.through,
}
# Of these, only the rows that match are someone's work.
_WORK_IF: dict[tuple[type[Model], str], Q] = {
    (GroupPlacement, "answer"): Q(group__is_kept=True),
    (Review, "submission"): Q(opened_at__isnull=False) | Q(is_manual=True),
}
# An added row that stays keeps these parts of it.
_PARTS = {(Score, "review"), (Answer, "submission"), (Authorship, "submission"), (Question, "assignment")}


@dataclass(frozen=True)
class ImportReversal:
    """What taking an import back does, by kind of row."""

    removed: dict[type[Model], list[int]]
    restored: dict[type[Model], dict[int, Values]]
    kept: dict[type[Model], list[int]]

    def summary(self) -> dict[str, Any]:
        """Counts by kind of row, and the first names of what goes and of what stays."""
        counts = {
            key: {name: len(getattr(self, name)[model]) for name in ("removed", "restored", "kept")}
            for model, (key, _watched) in JOURNALLED.items()
        }
        return {
            "counts": {key: count for key, count in counts.items() if any(count.values())},
            "removed": _names(self.removed),
            "kept": _names(self.kept),
        }


def can_be_taken_back(transfer: Transfer) -> bool:
    return transfer.files.filter(kind=File.JOURNAL).exists()


def preview_taking_back(transfer: Transfer) -> dict[str, Any]:
    return _reversal(transfer, lock=False).summary()


@transaction.atomic
def take_back(transfer: Transfer) -> dict[str, Any]:
    actor = transfer.requested_by
    lock_roster(actor.course)
    reversal = _reversal(transfer, lock=True)
    summary = reversal.summary()
    transfer.report["taken_back"] = summary
    removed = {key: count["removed"] for key, count in summary["counts"].items() if count["removed"]}
    log.record(actor, gettext_noop("took back an import"), about=transfer.assignment or "", before=removed)
    if assignment := transfer.assignment:
        for run in Run.objects.active().filter(assignment=assignment):
            cancel_run(run, by=actor)
        if assignment.pk in reversal.removed[Assignment]:
            delete_vectors(assignment)
            transfer.assignment = None
    transfer.save(update_fields=["assignment", "report"])
    transfer.files.all().delete()
    rescored = _reviews_of([*reversal.restored[Score], *reversal.removed[Score]])
    _restore(actor, reversal.restored)
    _remove(reversal.removed)
    for batch in in_batches(rescored):
        recount(Review.objects.filter(pk__in=batch))
    return summary


def _reversal(transfer: Transfer, *, lock: bool) -> ImportReversal:
    stored = transfer.files.filter(kind=File.JOURNAL).first()
    if stored is None:
        raise Conflict(_("This import has changed nothing, or has been taken back already."))
    since = datetime.fromisoformat(transfer.options["imported_at"])
    if Release.objects.filter(assignment=transfer.assignment_id).filter(
        Q(state=Release.State.UNDER_WAY) | Q(state=Release.State.FINISHED, finished_at__gt=since)
    ):
        raise Refused(_("Grades have been released since this import, so it can no longer be taken back."))
    journal = Journal.from_json(bytes(stored.content))
    added: set[Key] = set()
    kept: set[Key] = set()
    restored: dict[type[Model], dict[int, Values]] = defaultdict(dict)
    merged = transfer.requested_by.course.members.filter(status=Membership.Status.MERGED)
    off_the_roster: set[Key] = {(Membership, pk) for pk in merged.values_list("pk", flat=True)}
    for model in JOURNALLED:
        for pk, is_untouched in journal.is_untouched(model, lock=lock).items():
            if (before := journal.before[model][pk]) is None:
                added.add((model, pk))
            elif (model, pk) in off_the_roster:
                kept.add((model, pk))
            elif is_untouched:
                restored[model][pk] = before
            if not is_untouched:
                kept.add((model, pk))
    kept |= _needed(added, kept, restored)
    return ImportReversal(_by_model(added - kept), restored, _by_model(kept))


def _needed(added: set[Key], edited: set[Key], restored: dict[type[Model], dict[int, Values]]) -> set[Key]:
    """The added rows that work done since rests on."""
    needs: dict[Key, list[Key]] = defaultdict(list)
    by_model = _by_model(added)
    for model, ids in by_model.items():
        for pointing, field in relations_to(model):
            for pk, target in _pointers(pointing, field, ids):
                before = restored[pointing].get(pk, ())
                if field not in before and f"{field}__name" not in before:
                    needs[pointing, pk].append((model, target))
                if (pointing, field) in _PARTS and (pointing, pk) in added:
                    needs[model, target].append((pointing, pk))
    questions = Question.objects.filter(pk__in=by_model[Question])
    needed = {(Question, each.pk) for each in questions if has_students_writing(each)} | (edited & added)
    waiting = [*needed, *(needs.keys() - added)]
    while waiting:
        found = set(needs.pop(waiting.pop(), ())) - needed
        needed |= found
        waiting += found
    return needed


def _pointers(model: type[Model], field: str, targets: list[int]) -> Iterator[tuple[int, int]]:
    if model not in _DERIVED and model._meta.app_label != Run._meta.app_label:
        rows = model._base_manager.filter(_WORK_IF.get((model, field), Q()))
        for batch in in_batches(targets):
            yield from rows.filter(**{f"{field}__in": batch}).values_list("pk", field)


def _reviews_of(score_ids: list[int]) -> set[int]:
    batches = (Score.objects.filter(pk__in=batch) for batch in in_batches(score_ids))
    return {pk for scores in batches for pk in scores.values_list("review", flat=True)}


def _restore(actor: Membership, restored: dict[type[Model], dict[int, Values]]) -> None:
    now = timezone.now()
    # As when a score is corrected, so that the runs since are known to be out of date.
    for batch in in_batches(restored[Score]):
        Review.objects.filter(scores__in=batch).update(finished_at=now)
    for batch in in_batches(restored[StaffScore]):
        StaffScore.objects.filter(pk__in=batch).update(scored_at=now)
    for model in JOURNALLED.keys() - {Membership}:
        for pk, before in restored[model].items():
            model._base_manager.filter(pk=pk).update(**before)
    # A staff score that the import replaced is back under its earlier id.
    for batch in in_batches(before.get("id", pk) for pk, before in restored[StaffScore].items()):
        catch_up_with_items(StaffScore.objects.filter(pk__in=batch))
    entries, guests = [], []
    for pk, before in restored[Membership].items():
        details = {name.removesuffix("__name"): value for name, value in before.items()}
        if details.pop("status", None):  # A guest who became a student, and has not joined.
            del details["user"]
            guests.append(pk)
        entries.append(RosterEntry(pk, **details))
    if entries:
        save_roster(actor, entries)
    for batch in in_batches(guests):
        Membership.objects.filter(pk__in=batch).update(status=Membership.Status.GUEST)


def _remove(removed: dict[type[Model], list[int]]) -> None:
    loads: Counter[int] = Counter()
    for batch in in_batches(removed[Review]):
        loads.subtract(Review.objects.filter(pk__in=batch).values_list("submission", flat=True))
    shift_loads(loads)
    for model in JOURNALLED:
        for batch in in_batches(removed[model]):
            model._base_manager.filter(pk__in=batch).delete()


def _by_model(keys: set[Key]) -> dict[type[Model], list[int]]:
    ids = defaultdict(list)
    for model, pk in sorted(keys, key=lambda key: key[1]):
        ids[model].append(pk)
    return ids


def _names(ids: dict[type[Model], list[int]]) -> dict[str, list[str]]:
    def first(model: type[Model]) -> QuerySet[Any]:
        return model._base_manager.filter(pk__in=ids[model][:MOST_LISTED]).order_by("pk")

    names = {
        JOURNALLED[model].key: [str(row) for row in first(model)]
        for model in (Assignment, Question, Membership, Team, Section)
    }
    work = first(Submission).prefetch_related("authors")
    names["submissions"] = [", ".join(map(str, each.authors.all())) or each.label for each in work]
    return {key: found for key, found in names.items() if found}
