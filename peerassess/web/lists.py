"""Paging and searching, for components/pager.html and components/search.html."""

from collections.abc import Sequence
from typing import Any, TypeVar

from django.core.paginator import Page, Paginator
from django.db.models import Model, Q, QuerySet
from django.http import HttpRequest

PAGE_SIZE = 50
MAX_SEARCH_LENGTH = 200
MAX_SEARCH_WORDS = 10
Row = TypeVar("Row", bound=Model)


def page_of(
    request: HttpRequest, rows: QuerySet[Any, Any] | Sequence[Any], size: int = PAGE_SIZE
) -> Page[Any]:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def searched(request: HttpRequest, rows: QuerySet[Row], *fields: str) -> QuerySet[Row]:
    """The rows that have each word of the search box in one of these fields."""
    typed = request.GET.get("q", "")[:MAX_SEARCH_LENGTH]
    for word in typed.replace("\0", " ").split()[:MAX_SEARCH_WORDS]:
        rows = rows.filter(Q(*((f"{field}__icontains", word) for field in fields), _connector=Q.OR))
    return rows
