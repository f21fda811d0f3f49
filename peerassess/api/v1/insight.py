from typing import Any

from rest_framework import serializers

from peerassess.api.fields import IdField, PublicIdField, Shape
from peerassess.api.formats import Rows
from peerassess.api.operations import ASSIGNMENT, COURSE, QUESTION, operation, route
from peerassess.assignments.access import access_question
from peerassess.assignments.models import Assignment
from peerassess.courses.access import STAFF
from peerassess.courses.models import Membership
from peerassess.insight.criteria import criteria_of
from peerassess.insight.examples import FailedAnswers, examples_of
from peerassess.insight.idling import IdleReason, idle_reviewers
from peerassess.insight.items import items_of
from peerassess.insight.markers import disagreements_of, markers_of
from peerassess.insight.slipping import SlippingStudent, slipping_students
from peerassess.insight.weeks import criteria_by_week
from peerassess.rules import in_assignment, in_course


class LevelCountSerializer(Shape):
    level = IdField(source="level.pk")
    title = serializers.CharField(source="level.title")
    worth = serializers.FloatField(help_text="From 0 to 10.")
    count = serializers.IntegerField()


class LevelCountsSerializer(Shape):
    levels = LevelCountSerializer(many=True)
    mean = serializers.FloatField(help_text="From 0 to 10.")
    low_share = serializers.FloatField(help_text="From 0 to 1: choices of a level worth half or less.")


class CriterionInsightSerializer(Shape):
    criterion = IdField(source="criterion.pk")
    question = IdField(source="criterion.question_id")
    title = serializers.CharField(source="criterion.title")
    overall = LevelCountsSerializer(help_text="`by_peers` or `by_staff`, whichever has more choices.")
    by_peers = LevelCountsSerializer(allow_null=True)
    by_staff = LevelCountsSerializer(allow_null=True)


class ItemInsightSerializer(Shape):
    item = IdField(source="item.pk")
    question = IdField(source="item.question_id")
    text = serializers.CharField(source="item.text")
    scores = serializers.IntegerField(help_text="That staff gave for the question, without typed ones.")
    ticked = serializers.IntegerField()
    failed = serializers.IntegerField(
        help_text="Scores with an item that takes points off, or without one that adds them where scores "
        "start from zero. 0 for any other item."
    )


class ScoreGapSerializer(Shape):
    """A marker's scores less the mean of the others' for the same answers."""

    answers = serializers.IntegerField()
    mean = serializers.FloatField(help_text="Above 0 is more generous.")
    distance = serializers.FloatField(help_text="The mean, whichever way each differs.")


class MarkerInsightSerializer(Shape):
    marker = IdField(source="marker.pk")
    answers = serializers.IntegerField()
    mean = serializers.FloatField()
    to_markers = ScoreGapSerializer(allow_null=True)
    to_peers = ScoreGapSerializer(allow_null=True)


class InsightSerializer(Shape):
    criteria = CriterionInsightSerializer(many=True, help_text="The weakest first.")
    items = ItemInsightSerializer(many=True, help_text="The most often failed first.")
    markers = MarkerInsightSerializer(many=True)
    disagreements = serializers.ListField(child=IdField(), help_text="Answers on which markers differ most.")


class FailedAnswersSerializer(Shape):
    """Ids of answers, by the id of the criterion or the item."""

    by_criterion = serializers.DictField(child=serializers.ListField(child=IdField()))
    by_item = serializers.DictField(child=serializers.ListField(child=IdField()))


class WeekMeanSerializer(Shape):
    number = serializers.IntegerField(help_text="The week in which the first assignment was due is 1.")
    monday = serializers.DateField()
    mean = serializers.FloatField(help_text="From 0 to 10.")
    choices = serializers.IntegerField()


class CriterionTrendSerializer(Shape):
    title = serializers.CharField()
    weeks = WeekMeanSerializer(many=True)


class GradeInClassSerializer(Shape):
    assignment = PublicIdField(source="assignment.public_id")
    grade = serializers.FloatField()
    class_mean = serializers.FloatField()


class SlippingStudentSerializer(Shape):
    member = IdField(source="student.pk")
    fall = serializers.FloatField(allow_null=True, help_text="In points of 10, against the class.")
    missed = serializers.SerializerMethodField(help_text="Ids of assignments.")
    grades = GradeInClassSerializer(many=True)

    def get_missed(self, slipping: SlippingStudent) -> list[str]:
        return [each.public_id for each in slipping.missed]


class IdlingSerializer(Shape):
    assignment = PublicIdField(source="assignment.public_id")
    reason = serializers.ChoiceField(IdleReason.choices, allow_null=True)


class IdleReviewerSerializer(Shape):
    member = IdField(source="student.pk")
    assignments = IdlingSerializer(many=True)


@operation(in_assignment(STAFF), gives=InsightSerializer)
def get_insight(staff: Membership, assignment: Assignment) -> dict[str, Any]:
    """Which criteria and rubric items the class failed, and how markers compare."""
    return {
        "criteria": criteria_of([assignment]),
        "items": items_of(assignment),
        "markers": markers_of(assignment),
        "disagreements": [each.answer.pk for each in disagreements_of(assignment)],
    }


@operation(in_assignment(STAFF), gives=FailedAnswersSerializer)
def get_failed_answers(staff: Membership, assignment: Assignment, question_id: int) -> FailedAnswers:
    """Up to three answers that fall short on each criterion and rubric item of the question."""
    question = access_question(assignment, question_id)
    criteria = [each for each in criteria_of([assignment]) if each.criterion.question_id == question.pk]
    items = [each for each in items_of(assignment) if each.item.question_id == question.pk]
    return examples_of(question, criteria, items)


@operation(in_course(STAFF), lists=CriterionTrendSerializer)
def list_criteria_by_week(staff: Membership) -> Rows:
    """Criteria with the same title are one."""
    return Rows(criteria_by_week(staff.course))


@operation(in_course(STAFF), lists=SlippingStudentSerializer)
def list_slipping_students(staff: Membership) -> Rows:
    """Whose last two grades fell two points against the class, or who missed two of three hand-ins."""
    return Rows(slipping_students(staff.course))


@operation(in_course(STAFF), lists=IdleReviewerSerializer)
def list_idle_reviewers(staff: Membership) -> Rows:
    """Who idled in at least two of the last four assignments with reviews."""
    return Rows(idle_reviewers(staff.course))


urlpatterns = [
    route(f"{ASSIGNMENT}insight/", get=get_insight),
    route(f"{QUESTION}failed-answers/", get=get_failed_answers),
    route(f"{COURSE}insight/weeks/", get=list_criteria_by_week),
    route(f"{COURSE}insight/slipping/", get=list_slipping_students),
    route(f"{COURSE}insight/idling/", get=list_idle_reviewers),
]
