"""Filters for components/revision.html."""

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from peerassess.assignments.models import Question
from peerassess.grades.revision_view import RevisedAnswer, RevisionView
from peerassess.text_changes import StretchKind, TextChanges

register = template.Library()
MARKUP = {
    StretchKind.KEPT: "{}",
    StretchKind.REMOVED: "<del>{}</del>",
    StretchKind.ADDED: "<ins>{}</ins>",
    StretchKind.SKIPPED: '<span class="skipped">⋯{}</span>',
}


@register.filter
def answer_to(revision: RevisionView, question: Question) -> RevisedAnswer | None:
    return next((each for each in revision.answers if each.question_id == question.pk), None)


@register.filter
def marked_up(changes: TextChanges) -> SafeString:
    """Not a loop in the template, whose line breaks would show in text that keeps its own."""
    return format_html_join(
        "", "{}", ([format_html(MARKUP[each.edit], each.text)] for each in changes.stretches)
    )
