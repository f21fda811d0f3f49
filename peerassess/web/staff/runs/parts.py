"""Pages show a run one question at a time."""

from typing import Any

from django.http import HttpRequest

from peerassess.runs.models import Run


def chosen_part(request: HttpRequest, run: Run) -> dict[str, Any]:
    """The context for staff/runs/question_picker.html: the run's `parts`, and the `part` asked for."""
    parts = list(run.parts.select_related("question").order_by("question__position", "question_id"))
    asked = (part for part in parts if str(part.question_id) == request.GET.get("question"))
    return {"parts": parts, "part": next(asked, parts[0] if parts else None)}
