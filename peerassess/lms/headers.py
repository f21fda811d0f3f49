"""What columns are called, on each platform and in English, Spanish, German and French."""

import re
import unicodedata
from collections.abc import Iterable

# Role -> its labels, the most telling first.
Vocabulary = dict[str, list[str]]


def fold(label: str) -> str:
    """A label without case, accents, spaces or punctuation. `#` stays: `Q #` is not `Q`."""
    return re.sub(r"[^\w#]|_", "", unicodedata.normalize("NFKD", label[:300]).casefold())


def labels(text: str) -> list[str]:
    return [fold(label) for label in text.split(",")]


def folded(text: str) -> frozenset[str]:
    return frozenset(labels(text))


def spellings(label: str) -> Iterable[str]:
    """A label as it stands, and without a remark such as `(0-10)` or `/10`."""
    return fold(label), fold(re.split(r"[(\[/]", label, maxsplit=1)[0])


QUESTION = labels("question, question id, q, item, task, pregunta, frage, aufgabe, exercice, assignment")
ANSWER = labels(
    "answer, answer id, submission, submission id, author, student, student id, reviewee, respuesta, entrega,"
    "autor, estudiante, alumno, antwort, abgabe, réponse, copie, auteur, étudiant, email, username, id"
)
SCORE = labels(
    "score, grade, points, mark, rating, puntuación, nota, calificación, puntos, punkte, punktzahl,"
    "bewertung, note"
)
GRADER = labels(
    "grader, grader id, reviewer, reviewer id, rater, assessor, peer, evaluador, revisor, corrector,"
    "bewerter, gutachter, prüfer, évaluateur, correcteur, relecteur"
)
STAFF = labels(
    "staff, marker, teacher, instructor, profesor, docente, dozent, lehrer, lehrkraft, enseignant, professeur"
)
TEXT = labels("text, answer text, response, online text, texto, texte, antworttext")
COMMENT = labels("comment, comments, feedback, comentario, comentarios, kommentar, commentaire")
PROMPT = labels("prompt, question text, text, enunciado, fragetext, aufgabenstellung, énoncé, consigne")
REFERENCE = labels(
    "reference, reference answer, model answer, solution, referencia, solución, referenz, musterlösung,"
    "lösung, corrigé"
)
