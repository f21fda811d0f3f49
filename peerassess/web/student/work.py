"""Writing, previewing and handing in."""

import re
from collections.abc import Mapping
from dataclasses import replace
from http import HTTPStatus
from typing import Any, TypeVar

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from peerassess.assignments.access import access_question
from peerassess.assignments.models import Assignment
from peerassess.assignments.timeline import Timeline, last_timeline
from peerassess.courses.access import STUDENTS
from peerassess.courses.models import Membership
from peerassess.grades.work_with_feedback import work_with_feedback
from peerassess.markup import check_markdown, checked_text
from peerassess.refusals import Conflict, Refused, StaleDraft, TooLate
from peerassess.reviews.barriers import moment_of_hand_in
from peerassess.submissions import drafts
from peerassess.submissions.access import access_version, own_submission, versions_of
from peerassess.submissions.attachments import attach, detach
from peerassess.submissions.authors import names_of
from peerassess.submissions.display import ShownAnswer, answers_for_author, shown_copy
from peerassess.submissions.earlier_work import change_note_of
from peerassess.submissions.handing_in import NeedsConfirmation, hand_in, is_last_chance
from peerassess.submissions.kept_texts import with_answers
from peerassess.submissions.models import CHANGE_NOTE, MAX_ANSWER_LENGTH, Draft
from peerassess.web.autosave import autosaved, posted_bases, posted_revision
from peerassess.web.repeats import repeats_safely
from peerassess.web.rules import Request, assignment_page

Value = TypeVar("Value")
HAND_IN_ACTIONS = ("hand-in", "hand-in-anyway")


def _is_hand_in_without_files(request: HttpRequest) -> bool:
    return request.POST.get("action") in HAND_IN_ACTIONS and not request.FILES


@repeats_safely(when=_is_hand_in_without_files)
@assignment_page(STUDENTS)
@never_cache
def work(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    if request.method != "POST":
        return _page(request, member, assignment)
    action = request.POST.get("action")
    is_hand_in = action in HAND_IN_ACTIONS
    if _is_hand_in_without_files(request):
        with moment_of_hand_in(member, assignment):
            return _hand_in(request, member, assignment)
    refusals, saved, changed = [], None, None
    try:
        saved = _save(request, member, assignment)
    except Refused as refusal:
        refusals.append(refusal)
    try:
        # Whatever has become of the text, the files are attached.
        changed = _change_files(request, member, assignment)
    except Refused as refusal:
        refusals.append(refusal)
    if refusals:
        return _refused(request, member, assignment, refusals, saved)
    if is_hand_in and is_last_chance(drafts.work_status_of(member, assignment).timeline):
        with moment_of_hand_in(member, assignment):
            return _hand_in(request, member, assignment)
    if is_hand_in:
        # While there is time, a file's author first sees what could and could not be hidden.
        messages.warning(request, _("Not handed in yet: check your attached files, then hand in."))
    elif changed and action != "preview":
        return redirect(f"{request.path}#files-{changed}")
    return redirect("work-preview" if action == "preview" else "work", assignment.public_id)


@assignment_page(STUDENTS)
@require_POST
def autosave(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    def save() -> tuple[int, dict[str, str]]:
        draft = _save(request, member, assignment)
        return draft.revision, dict.fromkeys(map(str, _posted_texts(request)), "") | draft.texts

    return autosaved(request, save, "answer-{}".format)


@assignment_page(STUDENTS)
@require_POST
def typeset(request: Request, member: Membership, assignment: Assignment, question_id: int) -> HttpResponse:
    question = access_question(assignment, question_id)
    text = checked_text(_posted_texts(request).get(question.pk, ""), MAX_ANSWER_LENGTH)
    check_markdown(text)
    return render(request, "components/answer.html", {"answer": ShownAnswer(text)})


@assignment_page(STUDENTS)
def preview(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    draft = drafts.draft_of(member, assignment)
    if draft is None or _hides_draft(request, drafts.work_status_of(member, assignment).timeline):
        return redirect("work", assignment.public_id)
    names = names_of(drafts.writers_ever_with(member, assignment))
    if own := own_submission(member, assignment):
        names = names.keeping(own.kept_words)
    answers = shown_copy(assignment, assignment.questions.all(), draft, hiding=names)
    return render(request, "student/work/preview.html", {"assignment": assignment, "answers": answers})


@assignment_page(STUDENTS)
def receipt(request: Request, member: Membership, assignment: Assignment, version_id: str) -> HttpResponse:
    version = access_version(member, assignment, version_id)
    answers = shown_copy(assignment, assignment.questions.all(), version)
    context = {"assignment": assignment, "version": version, "answers": answers}
    return render(request, "student/work/receipt.html", context)


@assignment_page(STUDENTS)
def privacy(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    return render(request, "student/privacy.html", {"assignment": assignment})


def _by_question(fields: Mapping[str, Value]) -> dict[int, Value]:
    found = (re.fullmatch(r"answer-([0-9]{1,18})", name) for name in fields)
    return {int(field[1]): fields[field[0]] for field in found if field}


def _posted_texts(request: Request) -> dict[int, str]:
    return _by_question({name: request.POST.get(name, "") for name in request.POST})


def _posted_edit(request: Request) -> dict[str, Any]:
    bases = posted_bases(request)
    return {
        "texts": _posted_texts(request),
        "revision": posted_revision(request),
        "bases": bases and _by_question(bases),
    }


def _save(request: Request, member: Membership, assignment: Assignment) -> Draft:
    return drafts.save_draft(
        member, assignment, **_posted_edit(request), keep_both="keep_both" in request.POST
    )


def _hand_in(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    warn, on_time = request.POST.get("action") == "hand-in", "on_time" in request.POST
    try:
        hand_in(
            member,
            assignment,
            **_posted_edit(request),
            kept_words=request.POST.getlist("kept_words"),
            warn=warn,
            warn_of_display=warn,
            expects_on_time=on_time,
        )
    except Refused as refusal:
        try:
            saved = _save(request, member, assignment)
        except Refused as unsaved:
            return _refused(request, member, assignment, [unsaved], None)
        if isinstance(refusal, NeedsConfirmation):
            return _page(
                request, member, assignment, warnings=refusal.warnings, keepable_words=refusal.keepable_words
            )
        return _refused(request, member, assignment, [refusal], saved)
    return redirect("work", assignment.public_id)


def _refused(
    request: Request, member: Membership, assignment: Assignment, refusals: list[Refused], saved: Draft | None
) -> HttpResponse:
    """Text that could not be saved comes back with the page, with what it started from."""
    first = refusals[0]
    context: dict[str, Any] = {"refusal": " ".join(dict.fromkeys(map(str, refusals)))}
    if saved:
        context["typed"] = {int(pk): text for pk, text in saved.texts.items()}
    else:
        context |= {name: request.POST.get(name, "") for name in ("revision", "base")}
        context |= {"typed": _posted_texts(request), "is_conflict": isinstance(first, StaleDraft)}
        context["is_kept"] = isinstance(first, TooLate) and first.is_kept
    response = _page(request, member, assignment, **context)
    response.status_code = HTTPStatus.CONFLICT if isinstance(first, Conflict) else HTTPStatus.BAD_REQUEST
    return response


def _change_files(request: Request, member: Membership, assignment: Assignment) -> int | None:
    """Returns the id of a question whose files changed. A file that is refused holds up no other."""
    changed, refusals = None, []
    if "detach" in request.POST:
        changed = detach(member, assignment, request.POST.get("detach", ""))
    for name in request.FILES:
        if field := re.fullmatch(r"files-([0-9]{1,18})", name):
            question = access_question(assignment, int(field[1]))
            changed = question.pk
            for upload in request.FILES.getlist(name):
                try:
                    attach(member, assignment, question, upload)
                except Refused as refusal:
                    refusals.append(str(refusal))
    if refusals:
        raise Refused(" ".join(dict.fromkeys(refusals)))
    return changed


def _hides_draft(request: Request, timeline: Timeline) -> bool:
    """Students are told that staff read a draft only after its deadline, in whatever way."""
    return request.is_viewing_as_student and not timeline.is_late


def _earlier_feedback(member: Membership, assignment: Assignment) -> dict[str, Any]:
    """For student/work/earlier_feedback.html. Someone who joined the team later has no feedback to read."""
    if not (earlier := drafts.earlier_work_of(member, assignment)):
        return {}
    earlier_round = earlier.submission.assignment
    if own_submission(member, earlier_round) != earlier.submission:
        return {"starts_from": earlier_round}
    feedback = work_with_feedback(member, earlier_round)
    return {"starts_from": earlier_round, "earlier_round": earlier_round, "earlier_feedback": feedback}


def _page(
    request: Request,
    member: Membership,
    assignment: Assignment,
    typed: dict[int, str] | None = None,
    **extra: Any,
) -> HttpResponse:
    """`typed` is what a refused request brought, which must come back with the page."""
    work_status = drafts.work_status_of(member, assignment)
    own, timeline = work_status.own, work_status.timeline
    is_open = work_status.is_open and not assignment.course.archived_at
    draft = drafts.draft_of(member, assignment)
    is_unsent = draft and not draft.is_handed_in and (draft.texts or draft.attachments.exists())
    if hides_draft := is_unsent and _hides_draft(request, timeline):
        draft = None
    questions = list(assignment.questions.prefetch_related("criteria__levels"))
    receipts = list(versions_of(member, assignment).defer("texts").reverse())
    receipt = next((each for each in receipts if own and each.submission_id == own.pk), None)
    team_id = drafts.team_id_of(member, assignment)
    kept_texts = assignment.kept_texts.filter(member=member)
    context = {
        "assignment": assignment,
        "work_status": work_status,
        "timeline": timeline,
        "deadlines": timeline.deadlines,
        "is_open": is_open,
        "is_late": timeline.is_late,
        "is_unsent": is_unsent,
        "hides_draft": hides_draft,
        "lateness": replace(timeline, at=own.handed_in_at if own else timeline.at).lateness,
        "receipt": receipt,
        "earlier_receipts": [each for each in receipts if each != receipt],
        "kept_texts": [] if _hides_draft(request, timeline) else with_answers(kept_texts, questions),
        "team": drafts.writers_with(member, assignment) if team_id else [],
        "has_other_team": assignment.in_teams and team_id != member.team_id,
        "revision": draft.revision if draft else 0,
        "typed": typed,
    }
    if is_open:
        saved, files = drafts.contents_to_edit(member, draft, work_status)
        texts = saved if typed is None else typed
        context |= _earlier_feedback(member, assignment)
        context["change_note"] = texts.get(CHANGE_NOTE, "")
        kept_before = own.kept_words if own else []
        context["keepable_words"] = kept_before
        context["kept_words"] = request.POST.getlist("kept_words") if request.POST else kept_before
        context["seconds_left"] = (timeline.hand_in_by - timeline.at).total_seconds()
        context["rows"] = [
            (each, texts.get(each.pk, ""), [file for file in files if file.question_id == each.pk])
            for each in questions
        ]
        return render(request, "student/work/editor.html", context | extra)
    answers = answers_for_author(own) if own else {}
    context["answers"] = [(each, answers.get(each.pk)) for each in questions]
    context["left"] = shown_copy(assignment, questions, draft) if draft and is_unsent else []
    context["left_note"] = draft.change_note if draft else ""
    context["change_note"] = change_note_of(own) if own and assignment.revises_id else ""
    context["phase"] = timeline.phase
    context["shows_reference"] = last_timeline(assignment).no_hand_in_can_arrive
    return render(request, "student/work/final.html", context | extra)


WORK = "assignments/<slug:assignment_id>/"

urlpatterns = [
    path(WORK, work, name="work"),
    path(f"{WORK}draft/", autosave, name="work-autosave"),
    path(f"{WORK}preview/", preview, name="work-preview"),
    path(f"{WORK}preview/<int:question_id>/", typeset, name="work-typeset"),
    path(f"{WORK}receipts/<slug:version_id>/", receipt, name="work-receipt"),
    path(f"{WORK}privacy/", privacy, name="privacy"),
]
