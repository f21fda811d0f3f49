"""A team project under review, in which one member did next to nothing and rates themselves highly."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random

from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.demo.commenting import comment_on_words, not_yet_said
from peerassess.demo.marks import mark_near
from peerassess.demo.people import TEAM_SIZE, DemoStudent
from peerassess.demo.plans import Step, TermCalendar
from peerassess.demo.writing_script import ProjectScript, ScriptedText
from peerassess.grades.teammates.rating import rate_teammates
from peerassess.reviews.allocation.leases import lease_review
from peerassess.reviews.asked_comments import topics_of
from peerassess.reviews.writing import finish_review
from peerassess.submissions.handing_in import hand_in
from peerassess.workflows.purposes import PURPOSES, start_assignment
from peerassess.workflows.setup import publish

FREE_RIDER = TEAM_SIZE + 2  # Their place among the students, which is in the second team.


@dataclass
class TeamProject:
    script: ProjectScript
    instructor: Membership
    students: list[DemoStudent]
    random: Random
    assignment: Assignment = field(init=False)
    proposals: dict[int, ScriptedText] = field(default_factory=dict)  # By submission id.

    def steps(self) -> Iterator[Step]:
        yield -4, self.hand_in
        yield 0, self.rate_teammates
        yield 0, self.review

    def set_up(self, calendar: TermCalendar) -> None:
        on = calendar.evening_of
        self.assignment = start_assignment(
            self.instructor,
            PURPOSES["team-project"],
            title=self.script.title,
            prompt=self.script.prompt,
            min_comment_words=15,
            opens_at=on(-12),
            submit_by=on(-2),
            review_by=on(4),
            encoder="lexical",
        )

    def hand_in(self) -> None:
        publish(self.instructor, self.assignment)
        self.assignment.refresh_from_db()
        question = self.assignment.questions.get()
        for student, proposal in zip(self.students[::TEAM_SIZE], self.script.proposals, strict=True):
            version = hand_in(student.member, self.assignment, {question.pk: proposal.text})
            self.proposals[version.submission_id] = proposal

    def rate_teammates(self) -> None:
        self.assignment.refresh_from_db()
        free_rider, notes = self.students[FREE_RIDER].member, iter(self.script.notes)
        for rater in (each.member for each in self.students if not each.is_guide):
            team = [each.member for each in self.students if each.member.team_id == rater.team_id]
            ratings, note = {each.pk: self.random.choice((3, 3, 4)) for each in team}, ""
            if rater == free_rider:
                ratings[free_rider.pk] = 5
            elif free_rider in team:
                ratings[free_rider.pk], note = 1, next(notes, "")
            rate_teammates(rater, self.assignment, ratings, note)

    def review(self) -> None:
        """Everyone but the visitor has written their first review."""
        question = self.assignment.questions.get()
        for student in (each for each in self.students if not each.is_guide):
            review = lease_review(student.member, self.assignment)
            proposal = self.proposals[review.submission_id]
            comment_on_words(
                review, proposal.weak, self.random.choice(not_yet_said(review, proposal.comments))
            )
            said = [
                self.random.choice(not_yet_said(review, each))
                for each in (self.script.praise, self.script.advice)
            ]
            asked = dict(zip(topics_of(question, review.assignment), said, strict=True))
            mark = mark_near(question, student.judge(proposal.worth, self.random), self.random)
            finish_review(student.member, review, {question.pk: mark}, asked=asked)

    def release(self) -> None:
        """Nothing yet: reviewing is still open."""
