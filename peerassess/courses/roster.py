"""Adding people and changing their details. Pages and API call workflows.roster, which adds the effects."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.accounts import links
from peerassess.batches import BATCH_SIZE, in_batches, upsert
from peerassess.courses import log
from peerassess.courses.access import refuse_if_archived
from peerassess.courses.models import Course, Event, Membership, PersonalLink, Role, Section, Team
from peerassess.refusals import Conflict, Refused

MAX_MEMBERS = 100_000
IDENTIFIERS = ("email", "login", "student_id")
DETAILS = ("name", *IDENTIFIERS)
GROUPINGS = ("section", "team")
Grouping = TypeVar("Grouping", Section, Team)


@dataclass(frozen=True)
class RosterEntry:
    """A new person or, with `member_id`, changes to one. None leaves a value as it is, and "" clears it."""

    member_id: int | None = None
    name: str | None = None
    email: str | None = None
    login: str | None = None
    student_id: str | None = None
    section: str | None = None
    team: str | None = None
    role: Role = Role.STUDENT  # Of a new person.


@dataclass(frozen=True)
class SavedRoster:
    members: list[Membership] = field(default_factory=list)  # One for each entry, in order.
    added: list[Membership] = field(default_factory=list)
    changed: list[Membership] = field(default_factory=list)
    # Whose team changed, and the id of the team that they left, if any.
    moved: dict[Membership, int | None] = field(default_factory=dict)


def lock_roster(course: Course, *, even_if_archived: bool = False) -> Course:
    """Changes to one roster take turns, so that its checks hold until the commit."""
    locked = Course.objects.select_for_update(no_key=True).get(pk=course.pk)
    if not even_if_archived:
        refuse_if_archived(locked)
    return locked


def changes(member: Membership, entry: RosterEntry) -> dict[str, tuple[str, str]]:
    """What saving the entry would change: before and after, by field."""
    found = {}
    for name in (*DETAILS, *GROUPINGS):
        if (value := getattr(entry, name)) is not None:
            before, after = str(getattr(member, name) or ""), _tidied(name, value)
            if after != before and not (name in GROUPINGS and after.casefold() == before.casefold()):
                found[name] = (before, after)
    return found


@transaction.atomic
def save_entries(instructor: Membership, entries: Sequence[RosterEntry]) -> SavedRoster:
    """All or nothing. Sections and teams are made as they are named."""
    course = instructor.course
    lock_roster(course)
    listed = course.members.exclude(status__in=[Membership.Status.PENDING, Membership.Status.MERGED])
    everyone = listed.select_related(*GROUPINGS).in_bulk()
    groupings: dict[str, Mapping[str, Section | Team]] = {
        "section": _named(Section, course, (entry.section for entry in entries)),
        "team": _named(Team, course, (entry.team for entry in entries)),
    }
    saved, edits = SavedRoster(), []
    for entry in entries:
        member = _member_for(entry, course, everyone)
        changed, old_team_id = changes(member, entry), member.team_id
        for name, (_before, after) in changed.items():
            setattr(member, name, groupings[name].get(after.casefold()) if name in GROUPINGS else after)
        member.name = member.name or member.email or member.login or member.student_id
        saved.members.append(member)
        if member.pk is None:
            saved.added.append(member)
        elif changed:
            saved.changed.append(member)
            edits.append(_Edit(member, changed))
            if "team" in changed:
                saved.moved.setdefault(member, old_team_id)
    _check([*everyone.values(), *saved.added], [*saved.added, *saved.changed])
    Membership.objects.bulk_create(saved.added, BATCH_SIZE)
    _store(edits)
    added = gettext_noop("added a person")
    events = [log.entry(instructor, added, subject_id=each.pk, after=each.role) for each in saved.added]
    Event.objects.bulk_create(events + [_logged(instructor, edit) for edit in edits], BATCH_SIZE)
    return saved


@dataclass(frozen=True)
class _Edit:
    member: Membership
    changed: dict[str, tuple[str, str]]


def _tidied(name: str, value: str) -> str:
    if "\0" in value:
        raise Refused(
            _("A name or number contains an invisible character (NUL) that cannot be stored. Type it again.")
        )
    value = " ".join(value.split())
    return value.lower() if name == "email" else value


def _named(model: type[Grouping], course: Course, names: Iterable[str | None]) -> dict[str, Grouping]:
    known = {each.name.casefold(): each for each in model.objects.filter(course=course)}
    new: dict[str, Grouping] = {}
    for name in filter(None, (_tidied("name", name or "") for name in names)):
        if name.casefold() not in known and name.casefold() not in new:
            new[name.casefold()] = model(course=course, name=name)
            _validate(new[name.casefold()], ["name"])
    model.objects.bulk_create(new.values(), BATCH_SIZE)
    return known | new


def _member_for(entry: RosterEntry, course: Course, everyone: dict[int, Membership]) -> Membership:
    if entry.member_id is None:
        return Membership(course=course, role=entry.role)
    member = everyone.get(entry.member_id)
    if member is None or member.erased_at:
        raise Conflict(_("Someone on this list is no longer on the roster. Reload it and try again."))
    return member


def _check(everyone: list[Membership], touched: list[Membership]) -> None:
    if len(everyone) > MAX_MEMBERS:
        raise Refused(_("A course can have at most %d people.") % MAX_MEMBERS)
    for member in touched:
        if not member.name:
            raise Refused(_("Everyone needs a name, an e-mail address, a login or a student number."))
        _validate(member, [*DETAILS, "role"])
    for name in IDENTIFIERS:
        in_use = {getattr(member, name).casefold() for member in touched} - {""}
        holders: dict[str, Membership] = {}
        for member in everyone:
            value = getattr(member, name)
            if value.casefold() in in_use and holders.setdefault(value.casefold(), member) is not member:
                raise Conflict(
                    _("“%(value)s” would belong to both %(one)s and %(other)s.")
                    % {"value": value, "one": holders[value.casefold()], "other": member}
                )


def _validate(row: Membership | Section | Team, names: list[str]) -> None:
    fields = {each.name: each for each in row._meta.fields}
    try:
        row.clean_fields(exclude=set(fields) - set(names))
    except ValidationError as error:
        name, messages = next(iter(error.message_dict.items()))
        raise Refused(f"{row.name[:60]} – {capfirst(fields[name].verbose_name)}: {messages[0]}") from None


def _store(edits: list[_Edit]) -> None:
    upsert(Membership, {edit.member for edit in edits}, ["pk"], update=[*DETAILS, *GROUPINGS])
    # A link that went to a mistyped address must stop working when the address is corrected.
    for readdressed in in_batches(edit.member.pk for edit in edits if "email" in edit.changed):
        links.cancel(PersonalLink.objects.filter(member__in=readdressed).exclude(mailed_to=""))


def _logged(instructor: Membership, edit: _Edit) -> Event:
    """The log outlives erasure, so it says that a name or address changed, but not to what."""
    shown = {name: values for name, values in edit.changed.items() if name in GROUPINGS}
    hidden = [
        str(each.verbose_name) for each in Membership._meta.fields if each.name in edit.changed.keys() - shown
    ]
    return log.entry(
        instructor,
        gettext_noop("changed roster details"),
        subject_id=edit.member.pk,
        about=", ".join(hidden),
        before={name: before for name, (before, _after) in shown.items()} or None,
        after={name: after for name, (_before, after) in shown.items()} or None,
    )
