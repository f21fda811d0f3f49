"""The files of learning platforms. What is exported here needs no Django, so the command can use it."""

from peerassess.lms.answers import Answer, read_answers
from peerassess.lms.columns import Column, MissingColumns, Records, Skipped, by_question
from peerassess.lms.people import Person
from peerassess.lms.questions import Question, read_questions
from peerassess.lms.rosters import Student, read_roster
from peerassess.lms.scores import Review, StaffScore, read_reviews, read_staff_scores

__all__ = [
    "Answer",
    "Column",
    "MissingColumns",
    "Person",
    "Question",
    "Records",
    "Review",
    "Skipped",
    "StaffScore",
    "Student",
    "by_question",
    "read_answers",
    "read_questions",
    "read_reviews",
    "read_roster",
    "read_staff_scores",
]
