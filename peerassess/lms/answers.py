"""Files of answers."""

from typing import NamedTuple

from peerassess.lms import headers
from peerassess.lms.columns import ColumnMapping, Layout, Records, find_table, tidy_text
from peerassess.tables import Source

ANSWER_COLUMNS = {"question": headers.QUESTION, "answer": headers.ANSWER, "text": headers.TEXT}


class Answer(NamedTuple):
    question: str
    answer: str
    text: str
    row: int


def read_answers(source: Source, name: str = "", *, mapping: ColumnMapping | None = None) -> Records[Answer]:
    layout = Layout(find_table(source, name, ANSWER_COLUMNS), ANSWER_COLUMNS, mapping)
    label, text = layout.require("answer", "text")
    question = layout.column("question")
    answers: dict[tuple[str, str], Answer] = {}
    for row, cells in layout.body():
        key = layout.name(cells, question, row), layout.name(cells, label, row)
        first = answers.setdefault(key, Answer(*key, tidy_text(cells[text]), row))
        if first.row != row:
            raise layout.table.error(f"answer “{first.answer}” is also in row {first.row}", row)
    return layout.records(answers.values(), "answers")
