"""One team whose work staff scored 8, so that every expected grade can be worked out on paper."""

import json
from io import BytesIO
from zipfile import ZipFile

from peerassess.grades.computed import grades_of
from peerassess.grades.teammates.decisions import approve_factors, fingerprint_of
from peerassess.grades.teammates.rating import rate_teammates
from peerassess.grades.teammates.teams import rated_team_of, rated_teams
from peerassess.privacy.export import export_own_data
from peerassess.privacy.person import DataSubject
from peerassess.submissions.team_work import add_authors
from tests.factories import make_assignment, make_member, make_submission
from tests.grades.classes import give_score, release


class Project:
    """Ada, Ben and Cem are Red. Their deadline passed a day ago, so they have two more to rate."""

    def __init__(self, instructor, names=("Ada Lovel", "Ben Adler", "Cem Yildiz"), score=8, **settings):
        self.instructor, self.course = instructor, instructor.course
        settings = {"mode": "staff", "review_by": None, "in_teams": True, "rates_teammates": True} | settings
        self.assignment = make_assignment(self.course, "reviewing", **settings)
        self.ids = {"assignment_id": self.assignment.public_id}
        self.members, self.work = self.add_team("Red", names, score)
        self.ada, self.ben, self.cem = [*self.members, None, None, None][:3]

    def add_team(self, name, names, score=8):
        team = self.course.teams.create(name=name)
        members = [make_member(self.course, name=each, team=team) for each in names]
        work = make_submission(self.assignment, team=team)
        add_authors(work, members)
        if score is not None:
            give_score(self.instructor, work.answers.get(), score)
        return members, work

    def rate(self, rater, *values, note=None):
        """In the order of the members' names."""
        authors = rated_team_of(self.assignment, rater).authors
        rate_teammates(rater, self.assignment, dict(zip(authors, values, strict=True)), note)

    def rate_cem_a_little_less(self):
        """Shares of 9/8, 9/8 and 6/8 twice, and 1 once: 13/12 for Ada and Ben, and 5/6 for Cem."""
        self.rate(self.ada, 3, 3, 2)
        self.rate(self.ben, 3, 3, 2)
        self.rate(self.cem, 3, 3, 3)

    @property
    def team(self):
        return rated_team_of(self.assignment, self.ada)

    def grades(self, figure="final"):
        """Of the students on the roster, in the order of their names."""
        grades = grades_of(self.assignment)
        values = (
            getattr(grades[each.pk], figure) for each in self.course.members.students().order_by("name")
        )
        return [None if each is None else float(each) for each in values]

    def factors(self):
        return self.grades("teammate_factor")

    def released(self):
        grades = self.assignment.released_grades.current().order_by("member__name")
        return [None if each.final is None else float(each.final) for each in grades]

    def approve(self):
        seen = fingerprint_of(rated_teams([self.assignment]))
        return approve_factors(self.instructor, self.assignment, seen)

    def release(self, member=None):
        release(self.instructor, self.assignment, member)
        self.assignment.refresh_from_db()


def own_data(member):
    file = BytesIO()
    export_own_data(DataSubject(member.user, [member]), file)
    return json.loads(ZipFile(file).read("data.json"))["courses"]
