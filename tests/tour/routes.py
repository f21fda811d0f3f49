"""Every route of the site, and addresses for it in a full course. A new route is found by itself."""

from dataclasses import dataclass
from itertools import product

from django.urls import URLResolver, get_resolver, reverse

from peerassess.assignments.models import ItemChange, RubricItem
from peerassess.groups.models import AnswerGroup
from peerassess.reviews.models import Example, Flag
from peerassess.runs.models import Schedule
from peerassess.submissions.models import Answer, Attachment, Version


@dataclass(frozen=True)
class Route:
    name: str
    pattern: str
    view: object
    parameters: tuple[str, ...]

    @property
    def rule(self):
        return self.view.rule

    def url(self, values):
        return reverse(self.name, kwargs=values)


def all_routes(patterns=None, prefix="", parameters=()):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        so_far = prefix + str(each.pattern), (*parameters, *each.pattern.regex.groupindex)
        if isinstance(each, URLResolver):
            yield from all_routes(each.url_patterns, *so_far)
        else:
            yield Route(each.name, so_far[0], each.callback, so_far[1])


def page_routes():
    """tests/api takes the API's operations on the same tour, with a body for each."""
    return [route for route in all_routes() if not route.pattern.startswith("api/")]


def owner_of(route, full):
    """Someone whom its rule lets in."""
    if route.rule.name == "admins":
        return full.admin
    return (full.instructor if "instructor" in route.rule.roles else full.student).user


def candidates(route, full):
    """Values for its parameters. Not all of them are open to everyone."""
    assignments = [*full.assignments, full.project] if "teammates" in route.pattern else full.assignments
    for assignment in assignments if "assignment_id" in route.parameters else [full.released]:
        known = _values(full, assignment)
        for values in product(*(known[name] for name in route.parameters)):
            yield dict(zip(route.parameters, values, strict=True))


def pages_for(client, route, full):
    """The responses of those of its addresses that this client can read."""
    responses = (client.get(route.url(values)) for values in candidates(route, full))
    return [response for response in responses if response.status_code == 200]


def _values(full, assignment):
    def ids(rows, name="pk", most=1):
        yield from rows.order_by("pk").values_list(name, flat=True)[:most]

    own, questions = assignment.submissions.filter(authors=full.student), assignment.questions.all()
    written = assignment.reviews.filter(grader=full.student)
    return {
        "answer_id": ids(Answer.objects.filter(question__in=questions), most=2),
        "appeal_id": ids(assignment.appeals),
        "assignment_id": [assignment.public_id],
        "attachment_id": ids(Attachment.objects.filter(question__in=questions), "public_id"),
        "change_id": ids(ItemChange.objects.filter(question__in=questions)),
        "course_id": [full.course.public_id],
        "enrolment_id": ids(full.connection.enrolments),
        "example_id": ids(Example.objects.filter(question__in=questions), "public_id"),
        "export_id": [full.export.pk],
        "file_id": [full.figure.public_id],
        "flag_id": ids(Flag.objects.filter(review__assignment=assignment)),
        "group_id": ids(AnswerGroup.objects.filter(question__in=questions)),
        "import_id": [full.pending_import.pk],
        "item_id": ids(RubricItem.objects.filter(question__in=questions)),
        "join_code": [full.course.join_code],
        "link_id": ids(full.connection.links),
        "member_id": [full.student.pk, full.applicant.pk, full.unclaimed.pk],
        "number": [1],
        "platform_id": [full.platform.pk],
        "provider_id": ["sso"],
        "question_id": ids(questions),
        "review_id": (
            public_id
            for reviews in (
                written.unfinished(),
                written.done(),
                assignment.reviews.filter(submission__in=own),
            )
            for public_id in ids(reviews, "public_id")
        ),
        "run_id": ids(assignment.runs, most=2),
        "schedule_id": ids(Schedule.objects),
        "separation_id": ids(full.course.separations),
        "submission_id": ids(own, "public_id"),
        "team_id": [full.student.team_id],
        "token_id": ids(full.student.user.tokens),
        "user_id": [full.student.user_id],
        "version_id": ids(Version.objects.filter(submission__in=own), "public_id"),
    }
