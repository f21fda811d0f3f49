"""JSON in and out, and lists a page at a time."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import IO, Any

import msgspec
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from rest_framework.exceptions import ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import PageNumberPagination
from rest_framework.parsers import JSONParser
from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request


class StrictJSONParser(JSONParser):
    """It also refuses what could not be stored or sent back: lone surrogates, and numbers beyond a float."""

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        try:
            return msgspec.json.decode(stream.read())
        except (msgspec.DecodeError, UnicodeError) as error:
            raise ParseError(_("The body cannot be read as JSON in UTF-8. %s") % error) from None
        except RecursionError:
            raise ParseError(_("The body is nested too deeply.")) from None


class AlwaysJSON(DefaultContentNegotiation):
    """Whoever asks for a PDF still gets the file, or an error that they can read."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        return JSONRenderer(), JSONRenderer.media_type


class Pages(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 500

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        link = {"type": "string", "format": "uri", "nullable": True}
        properties = {"count": {"type": "integer"}, "next": link, "previous": link, "results": schema}
        return {"type": "object", "properties": properties}


@dataclass(frozen=True)
class Rows:
    """A list whose entries need more than one query gives. `describe` gets the rows of one page."""

    rows: QuerySet[Any] | Sequence[Any]
    describe: Callable[[list[Any]], Iterable[Any]] = list
