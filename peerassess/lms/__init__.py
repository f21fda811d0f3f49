"""The files of learning platforms. What is exported here needs no Django, so the command can use it."""

from peerassess.lms.answers import Answer, read_answers
from peerassess.lms.columns import Column, MissingColumns, Records, Skipped, by_question
from peerassess.lms.questions import Question, read_questions
from peerassess.lms.scores import Review, StaffScore, read_reviews, read_staff_scores

__all__ = [
    "Answer",
    "Column",
    "MissingColumns",
    "Question",
    "Records",
    "Review",
    "Skipped",
    "StaffScore",
    "by_question",
    "read_answers",
    "read_questions",
    "read_reviews",
    "read_staff_scores",
]
