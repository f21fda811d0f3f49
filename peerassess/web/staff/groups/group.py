"""One group: skim its answers from the most typical down, and give those that are ticked one score."""

from collections.abc import Iterable
from itertools import groupby

from django.contrib import messages
from django.http import HttpResponse
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from peerassess.assignments.access import access_question
from peerassess.assignments.models import Assignment
from peerassess.courses.access import STAFF
from peerassess.courses.models import Membership
from peerassess.groups.lines import AnswerLine, by_subgroup, lines_by_likeness
from peerassess.groups.models import MAX_NAME_LENGTH, AnswerGroup, Unticked
from peerassess.groups.overview import overview_of
from peerassess.groups.scoring import comments_to_reuse, score_together
from peerassess.groups.ticking import beginnings_of, order_of
from peerassess.groups.unticking import keep_unticked, unticked_in
from peerassess.web.lists import page_of, searched
from peerassess.web.rules import Request, assignment_page
from peerassess.web.staff.groups import common
from peerassess.web.staff.groups.reading import LINES_A_PAGE, fill_in
from peerassess.web.staff_marking import ItemMarkForm


@assignment_page(STAFF)
def group_page(
    request: Request,
    member: Membership,
    assignment: Assignment,
    question_id: int,
    group_id: int | None = None,
) -> HttpResponse:
    """Without a group, the answers that are in none."""
    question = access_question(assignment, question_id)
    overview = overview_of(question)
    group_view = overview.view_of(group_id)
    if group_view is None:
        messages.info(request, _("That group has no answers any more."))
        return common.to(question)

    answers = question.answers.filter(group_placement__group=group_id) if group_id else question.answers.all()
    unticked = unticked_in(question, Unticked.Place.GROUP)
    order = order_of(group_view, beginnings_of(answers), unticked)
    lines = lines_by_likeness(group_view, searched(request, answers, "text", "attachment_text"), order)
    subgroups = {line.first.subgroup for line in lines if line.is_waiting}
    has_subgroups = group_view.is_alike and len(subgroups) > 1
    shows_subgroups = has_subgroups and request.GET.get("by") == "subgroup"
    if shows_subgroups:
        lines = by_subgroup(lines)
    page = page_of(request, lines, LINES_A_PAGE)
    before, after = lines[: max(0, page.start_index() - 1)], lines[page.end_index() :]
    place = overview.group_views.index(group_view)
    return common.show(
        request,
        "group",
        question,
        overview,
        group_view=group_view,
        page=page,
        typical=fill_in(request, question, page, order.compared_with),
        is_first_typical=order.compared_with == group_view.typical_id,
        sections=_sections(page, shows_subgroups),
        has_subgroups=has_subgroups,
        shows_subgroups=shows_subgroups,
        unticked=unticked,
        shown=_ticked(page),
        elsewhere=_ticked(before + after),
        before=[pk for pk in _scorable(before) if pk not in unticked],
        after=[pk for pk in _scorable(after) if pk not in unticked],
        within=group_id or common.UNGROUPED,
        has_other_groups=any(other.group and other is not group_view for other in overview.group_views),
        has_aside=any(
            other.group and other.group.kind == AnswerGroup.Kind.ASIDE for other in overview.group_views
        ),
        previous_group=overview.group_views[place - 1],
        next_group=overview.group_views[(place + 1) % len(overview.group_views)],
        form=ItemMarkForm(member, question, shows_keys=True),
        comments=comments_to_reuse(question),
        longest_name=MAX_NAME_LENGTH,
    )


@assignment_page(STAFF)
@require_POST
def score(request: Request, member: Membership, assignment: Assignment, question_id: int) -> HttpResponse:
    question, group_id = access_question(assignment, question_id), common.posted_id(request, "group")
    waiting, scored = (common.ids_in(request.POST.getlist(name)) for name in ("answers", "scored"))
    mark, replacing = common.posted_mark(request, question), scored if "replace" in request.POST else []
    shown = common.ids_in(request.POST.getlist("shown"))
    common.report(request, score_together(member, question, waiting + scored, mark, replacing=replacing))

    overview = overview_of(question)
    group_view = overview.view_of(group_id)
    if group_view and group_view.left:
        left = {entry.answer_id for entry in group_view.entries if entry.score is None}
        keep_unticked(question, Unticked.Place.GROUP, left.intersection(shown))
        return common.to_group(question, group_view)
    return common.to_group(
        question,
        common.next_group(
            request, question, overview, overview.group_views.index(group_view) if group_view else 0
        ),
    )


def _sections(lines: Iterable[AnswerLine], shows_subgroups: bool) -> list[list[AnswerLine]]:
    def section(line: AnswerLine) -> object:
        return (line.first.subgroup or 0 if shows_subgroups else line.is_close) if line.is_waiting else None

    return [list(alike) for _section, alike in groupby(lines, section)]


def _ticked(lines: Iterable[AnswerLine]) -> list[int]:
    return [pk for line in lines if line.is_ticked for pk in line.ids]


def _scorable(lines: Iterable[AnswerLine]) -> list[int]:
    return [pk for line in lines if line.is_waiting and not line.first.is_opaque for pk in line.ids]


urlpatterns = [
    path(f"{common.QUESTION}<int:group_id>/", group_page, name="staff-groups-group"),
    path(f"{common.QUESTION}ungrouped/", group_page, name="staff-groups-ungrouped"),
    path(f"{common.QUESTION}score/", score, name="staff-groups-score"),
]
