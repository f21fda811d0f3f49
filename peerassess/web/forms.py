"""How every form looks, and the fields that several have."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, QueryDict

from peerassess.refusals import Refused


class FormRenderer(TemplatesSetting):
    form_template_name = "components/form.html"
    field_template_name = "components/field.html"


class LocalTimeInput(forms.DateTimeInput):
    """The browser's own picker, on the course's clock."""

    input_type = "datetime-local"

    def __init__(self, **options: Any) -> None:
        super().__init__(format="%Y-%m-%dT%H:%M", **options)


def posted(request: HttpRequest) -> QueryDict | None:
    """A form's data. Unlike `request.POST or None`, it binds a form whose boxes are all unticked."""
    return request.POST if request.method == "POST" else None


@contextmanager
def refusals_on(form: forms.BaseForm) -> Iterator[None]:
    """Turn the domain's refusal into the form's error, so that the page comes back with what was typed."""
    try:
        yield
    except Refused as refusal:
        form.add_error(None, str(refusal))
