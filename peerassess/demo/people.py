"""The demo's made-up staff and students."""

from dataclasses import dataclass, replace
from random import Random

from django.utils.text import slugify

from peerassess.accounts.models import User
from peerassess.courses.lifecycle import create_course
from peerassess.courses.models import Membership, Role
from peerassess.demo.script import CourseScript

# Whom a visitor can sign in as, by role.
GUIDES = {"student": "Maya Lindqvist", "instructor": "Elena Navarro", "admin": "Tom Okafor"}
STUDENTS = 60
WRITING_TEAMS = ("Aster", "Birch", "Cedar", "Dahlia")
TEAM_SIZE = 4
CARELESS_SHARE = 0.1


@dataclass(frozen=True)
class DemoStudent:
    member: Membership
    skill: float  # From 0 to 1.
    leniency: float  # In points, like `noise`.
    noise: float

    @property
    def is_guide(self) -> bool:
        return self.member.name == GUIDES["student"]

    def judge(self, worth: float, random: Random) -> float:
        """Peers are kinder than staff, and most of all to weak work."""
        return min(10, max(0, 1.5 + 0.8 * worth + random.gauss(self.leniency, self.noise)))


def found_course(script: CourseScript) -> Membership:
    User.objects.create_superuser(username_of(GUIDES["admin"]), name=GUIDES["admin"])
    user = User.objects.create_user(
        username_of(GUIDES["instructor"]), name=GUIDES["instructor"], can_teach=True
    )
    instructor = create_course(user, name=script.name, term=script.term, time_zone=script.time_zone)
    _enrol(instructor, "Daniel Weiss", role=Role.ASSISTANT)
    return instructor


def enrol_students(instructor: Membership, script: CourseScript, random: Random) -> list[DemoStudent]:
    sections = [instructor.course.sections.create(name=name) for name in ("Monday", "Thursday")]
    guide = _enrol(instructor, GUIDES["student"], section=sections[0], student_id="260000")
    students = [DemoStudent(guide, skill=0.8, leniency=0, noise=0.7)]
    names = [f"{given} {family}" for given in script.given_names for family in script.family_names]
    for number, name in enumerate(random.sample(names, STUDENTS - 1), 1):
        member = _enrol(instructor, name, section=sections[number % 2], student_id=str(260000 + 37 * number))
        noise = 3.5 if random.random() < CARELESS_SHARE else random.uniform(0.5, 1.2)
        students.append(DemoStudent(member, random.random(), random.gauss(0, 0.9), noise))
    return students


def found_writing_course(
    name: str, instructor: Membership, students: list[DemoStudent]
) -> tuple[Membership, list[DemoStudent]]:
    """A small second course, with the same instructor and some of the same students."""
    assert instructor.user
    first = instructor.course
    instructor = create_course(instructor.user, name=name, term=first.term, time_zone=first.time_zone)
    course, writers = instructor.course, []
    for number, team_name in enumerate(WRITING_TEAMS):
        team = course.teams.create(name=team_name)
        for student in students[number * TEAM_SIZE : (number + 1) * TEAM_SIZE]:
            person = {each: getattr(student.member, each) for each in ("user", "name", "email", "student_id")}
            writers.append(replace(student, member=course.members.create(team=team, **person)))
    return instructor, writers


def username_of(name: str) -> str:
    return slugify(name).replace("-", ".")


def _enrol(instructor: Membership, name: str, **fields: object) -> Membership:
    login = username_of(name)
    user = User.objects.create_user(login, name=name)
    return instructor.course.members.create(user=user, name=name, email=f"{login}@example.edu", **fields)
