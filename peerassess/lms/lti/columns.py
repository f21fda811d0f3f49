"""Which column of the platform's gradebook an assignment's grades go to."""

from contextlib import suppress
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

import msgspec
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.assignments.models import Assignment
from peerassess.courses import log
from peerassess.courses.models import Membership
from peerassess.lms.lti import claims
from peerassess.lms.lti.client import PlatformError, call, pages
from peerassess.lms.lti.models import Connection, GradebookColumn, Passback

ONE = "application/vnd.ims.lis.v2.lineitem+json"
ALL = "application/vnd.ims.lis.v2.lineitemcontainer+json"
_LINK_REFUSED = {
    HTTPStatus.BAD_REQUEST,
    HTTPStatus.NOT_FOUND,
    HTTPStatus.PRECONDITION_FAILED,
    HTTPStatus.UNPROCESSABLE_ENTITY,
}


class _LineItem(msgspec.Struct, rename="camel"):
    id: claims.Url
    resource_id: Any = None


def line_item_for(assignment: Assignment) -> dict[str, Any]:
    return {
        "label": assignment.title,
        "scoreMaximum": float(assignment.points),
        "resourceId": assignment.public_id,
    }


def aim_at(connection: Connection, assignment: Assignment, url: str) -> None:
    """The newest link's column wins, and gets the grades that have gone to another."""
    column, _is_new = connection.columns.get_or_create(assignment=assignment)
    if connection.columns.filter(pk=column.pk).exclude(url=url).update(url=url):
        queue_again(column.passbacks.all())


@transaction.atomic
def start_sending(instructor: Membership, connection: Connection, assignment: Assignment) -> None:
    link = connection.links.filter(assignment=assignment).exclude(column_url="").order_by("pk").last()
    defaults = {"url": link.column_url if link else ""}
    if connection.columns.get_or_create(assignment=assignment, defaults=defaults)[1]:
        log.record(instructor, gettext_noop("began sending grades to the platform"), about=assignment)


@transaction.atomic
def stop_sending(instructor: Membership, column: GradebookColumn) -> None:
    log.record(instructor, gettext_noop("stopped sending grades to the platform"), about=column.assignment)
    column.delete()


@transaction.atomic
def send_again(instructor: Membership, column: GradebookColumn, *, everything: bool = False) -> int:
    """What has not arrived or, with `everything`, also what has. Returns how many grades that is."""
    rows = column.passbacks.all() if everything else column.passbacks.exclude(state=Passback.State.SENT)
    if count := queue_again(rows):
        action = gettext_noop("sent grades to the platform again")
        log.record(instructor, action, about=column.assignment, after={"students": count})
    return count


def locate(column: GradebookColumn) -> None:
    """Look a column up before making one: deep linking may have made it, or an attempt that broke off."""
    connection, assignment = column.connection, column.assignment
    if not connection.columns_url:
        raise PlatformError(
            _("There is no column for it yet. Add the assignment on %s, and open it there once.")
            % connection.platform
        )
    items = _line_items(connection)
    taken = set(connection.columns.values_list("url", flat=True))
    ours = [item for item in items if item.resource_id == assignment.public_id and item.id not in taken]
    item = ours[-1] if ours else _make_line_item(connection, assignment)
    GradebookColumn.objects.filter(pk=column.pk, url="").update(url=item.id)
    column.url = item.id


def _line_items(connection: Connection) -> list[_LineItem]:
    listed = pages(connection.platform, claims.COLUMNS_SCOPE, connection.columns_url, ALL)
    return [item for page in listed for item in page.read(list[_LineItem])]


def _make_line_item(connection: Connection, assignment: Assignment) -> _LineItem:
    """Open edX discards the scores of a column that names no link. Others may refuse to tie one to a link."""
    service = connection.platform, claims.COLUMNS_SCOPE, connection.columns_url
    item = line_item_for(assignment)
    if link := connection.links.filter(assignment=assignment).order_by("pk").last():
        try:
            return call(*service, ONE, item | {"resourceLinkId": link.resource_id}).read(_LineItem)
        except PlatformError as error:
            if error.status not in _LINK_REFUSED:
                raise
    return call(*service, ONE, item).read(_LineItem)


def forget_if_deleted(column: GradebookColumn) -> None:
    """After a 404, which Canvas also answers for a concluded course: only its list of columns can tell."""
    if column.connection.columns_url:
        with suppress(PlatformError):
            listed = {urlsplit(item.id).path for item in _line_items(column.connection)}
            if urlsplit(column.url).path not in listed:
                _mark_deleted(column)


@transaction.atomic
def _mark_deleted(column: GradebookColumn) -> None:
    """It was deleted on the platform, and the grades in it with it."""
    column.connection.links.filter(column_url=column.url).update(column_url="")
    if GradebookColumn.objects.filter(pk=column.pk, url=column.url).update(url=""):
        error = _("The column was deleted from that gradebook. Sending again makes a new one.")
        rows = column.passbacks.exclude(state=Passback.State.NEEDLESS)
        rows.update(state=Passback.State.FAILED, error=error)


def queue_again(rows: QuerySet[Passback]) -> int:
    rows = rows.exclude(state=Passback.State.NEEDLESS)
    return rows.update(state=Passback.State.WAITING, attempts=0, due_at=timezone.now(), error="")
