from peerassess.assignments.models import Assignment
from peerassess.groups.models import Group, Step, Workspace


def forget_texts(assignment: Assignment) -> None:
    """Remove what came from the answers' words, and the comments that were kept for undoing."""
    # A refresh that is under way has read the texts, and now stores nothing.
    Workspace.objects.filter(question__assignment=assignment).update(refresh_started_at=None)
    Group.objects.filter(question__assignment=assignment).update(phrases=[])
    Step.objects.filter(question__assignment=assignment).delete()
