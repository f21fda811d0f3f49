"""The forms of the import and export pages."""

from decimal import Decimal
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from peerassess.lms.formats.columns import IGNORE, REPEATED_ROLES
from peerassess.lms.formats.gradebooks import PLATFORMS
from peerassess.lms.transfers.imports import ROLES
from peerassess.lms.transfers.models import ImportFileKind, Transfer
from peerassess.lms.transfers.questions import LEFT_OUT
from peerassess.lms.transfers.stages import TransferUpload
from peerassess.tables import MAX_BYTES

MOST_COLUMNS = 200
MOST_QUESTIONS = 100
ROLE_LABELS = {
    IGNORE: _("Not used"),
    "name": _("Name"),
    "first_name": _("First name"),
    "last_name": _("Last name"),
    "email": _("E-mail address"),
    "login": _("Login"),
    "student_id": _("Student number"),
    "section": _("Section"),
    "team": _("Team"),
    "groups": _("Sections and teams"),
    "role": _("Role"),
    "question": _("Question"),
    "prompt": _("Wording of the question"),
    "reference": _("Reference answer"),
    "answer": _("Answer id"),
    "author": _("Author"),
    "text": _("Answer text"),
    "attempt": _("Attempt number"),
    "state": _("Finished or not"),
    "time": _("Time of hand-in"),
    "grader": _("Reviewer"),
    "staff": _("Member of staff"),
    "score": _("Score"),
    "comment": _("Comment"),
    "assignment": _("Assignment"),
    "penalty": _("Penalty or not"),
}
WORK_HINTS = {
    ImportFileKind.ANSWERS: _(
        "A quiz or form export from Canvas, Moodle, Blackboard, Brightspace, Google or Microsoft, "
        "or the columns question, answer, text."
    ),
    ImportFileKind.REVIEWS: _(
        "One row for each score, with the columns question, grader, answer, score, "
        "or a form with a column of scores for each question."
    ),
    ImportFileKind.STAFF: _("Scores that you have given already, with the columns question, answer, score."),
    ImportFileKind.QUESTIONS: _(
        "The wording and reference answers, with the columns question, prompt, reference."
    ),
}


def file_field(**options: Any) -> forms.FileField:
    widget = forms.FileInput(attrs={"accept": ".csv,.tsv,.txt,.xlsx,.xls"})
    return forms.FileField(required=False, allow_empty_file=True, widget=widget, **options)


def paste_field(rows: int, placeholder: str = "", **options: Any) -> forms.CharField:
    widget = forms.Textarea(
        attrs={"rows": rows, "spellcheck": "false", "wrap": "off", "placeholder": placeholder}
    )
    return forms.CharField(required=False, strip=False, widget=widget, **options)


def max_score_field() -> forms.FloatField:
    return forms.FloatField(label=_("Scores in the files are out of"), initial=10, min_value=0.01)


def upload_of(file: UploadedFile | None) -> TransferUpload | None:
    return TransferUpload(file.name or "", file.read(MAX_BYTES + 1)) if file else None


class UploadForm(forms.Form):
    """Each kind of table comes as a file or as pasted text."""

    kinds: list[ImportFileKind]
    uploads: dict[str, TransferUpload]

    def clean(self) -> None:
        self.uploads = {}
        for kind in self.kinds:
            file, pasted = upload_of(self.cleaned_data.get(kind)), self.cleaned_data.get(f"{kind}_text", "")
            if file and pasted.strip():
                self.add_error(kind, _("Choose a file or paste the text, not both."))
            elif file or pasted.strip():
                self.uploads[kind] = file or TransferUpload(str(_("Pasted text")), pasted)
        if not self.uploads and not self.errors:
            raise forms.ValidationError(_("Choose a file, or paste its rows."))


class RosterForm(UploadForm):
    kinds = [ImportFileKind.ROSTER]
    roster = file_field(label=_("File"), help_text=_("CSV, TSV or XLSX, just as you downloaded it."))
    roster_text = paste_field(
        7,
        "Ada Okoye, ada@example.edu\nBen Lindqvist, ben@example.edu",
        label=_("One student on each line"),
        help_text=_("Rows copied from a spreadsheet work too, with or without their header."),
    )


class WorkForm(UploadForm):
    title = forms.CharField(label=_("Title of the new assignment"), max_length=200)
    max_score = max_score_field()

    def __init__(self, *args: Any, is_new: bool, takes_reviews: bool) -> None:
        super().__init__(*args)
        if not is_new:
            del self.fields["title"]
        self.kinds = [kind for kind in WORK_HINTS if takes_reviews or kind != ImportFileKind.REVIEWS]
        for kind in self.kinds:
            self.fields[kind] = file_field(label=kind.label, help_text=WORK_HINTS[kind])
            self.fields[f"{kind}_text"] = paste_field(
                5, label=_("%(kind)s, with the header") % {"kind": kind.label}
            )

    def slots(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        return [(self[kind], self[f"{kind}_text"]) for kind in self.kinds]


class ImportChoicesForm(forms.Form):
    """What an instructor can say about files that have been read."""

    max_score = max_score_field()
    enrol = forms.BooleanField(label=_("Add authors to the roster if they are not on it yet"), required=False)
    second_assignment = forms.BooleanField(label=_("Make a second assignment anyway"), required=False)
    fingerprint = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, data: Any, transfer: Transfer) -> None:
        super().__init__(
            data, initial=transfer.options | {"fingerprint": transfer.report.get("fingerprint", "")}
        )
        self.transfer = transfer
        if "repeats" not in transfer.report:
            del self.fields["second_assignment"]
        self.questions = transfer.report.get("questions", [])[:MOST_QUESTIONS]
        files = transfer.report.get("files", [])
        titles = transfer.report.get("stored_questions", [])
        titles = titles + [each["title"] for each in self.questions if each["is_new"]]
        if len(self.questions) < 2 and not transfer.report.get("stored_questions"):
            self.questions = []
        for n, question in enumerate(self.questions):
            self.fields[f"question_{n}"] = _question_field(question, titles)
        self.columns = {file["kind"]: file["columns"][:MOST_COLUMNS] for file in files}
        if not {ImportFileKind.REVIEWS, ImportFileKind.STAFF} & set(self.columns):
            del self.fields["max_score"]
        if not any(row.get("author") for file in files for row in file.get("sample", [])):
            del self.fields["enrol"]
        for kind, columns in self.columns.items():
            choices = [(role, ROLE_LABELS[role]) for role in (IGNORE, *ROLES[kind])]
            for n, column in enumerate(columns):
                field = forms.ChoiceField(label=column["header"], choices=choices, initial=column["role"])
                self.fields[f"{kind}_{n}"] = field

    def column_fields(self, kind: str) -> list[tuple[forms.BoundField, str]]:
        return [(self[f"{kind}_{n}"], column["sample"]) for n, column in enumerate(self.columns[kind])]

    def question_fields(self) -> list[forms.BoundField]:
        return [self[f"question_{n}"] for n in range(len(self.questions))]

    def choices(self) -> dict[str, Any]:
        """As `revise_import` takes them."""
        chosen = {name: self.cleaned_data.get(name) for name in ("max_score", "enrol", "second_assignment")}
        questions = dict(self.transfer.options.get("questions", {}))
        for question, field in zip(self.questions, self.question_fields(), strict=True):
            if field.name in self.changed_data:
                value = self.cleaned_data[field.name]
                questions[question["name"]] = {"new": question["name"] or None, "out": LEFT_OUT}.get(
                    value, value[1:]
                )
        return chosen | {"mappings": self._mappings(), "questions": questions}

    def _mappings(self) -> dict[str, dict[str, str]]:
        """Only what the instructor changed, so that the other columns can still be guessed."""
        mappings = {}
        for kind, columns in self.columns.items():
            earlier, changed = self.transfer.options["mappings"].get(kind, {}), {}
            for n, column in enumerate(columns):
                role = self.cleaned_data[f"{kind}_{n}"]
                # Naming one more column of answers or scores must not take the place of the guessed ones.
                if role != column["role"] or role in REPEATED_ROLES:
                    changed[column["header"]] = role
            kept = {
                header: role
                for header, role in earlier.items()
                if role == IGNORE or role not in changed.values()
            }
            mappings[kind] = kept | changed
        return mappings


def _question_field(question: dict[str, Any], titles: list[str]) -> forms.ChoiceField:
    """Which question one of the files' is. Titles begin with "=", so that none reads as another choice."""
    is_own = question["is_new"] and question["title"][:150] in (question["name"][:150], str(_("Question 1")))
    others = [title for title in dict.fromkeys(titles) if not (is_own and title == question["title"])]
    choices: list[tuple[str, Any]] = [(f"={title}", Truncator(title).chars(60)) for title in others]
    if question["name"] not in others:
        choices.append(("new", _("A new question")))
    return forms.ChoiceField(
        label=Truncator(question["name"]).chars(200) or _("The unnamed question"),
        choices=[*choices, ("out", _("Leave it out"))],
        initial="new" if is_own else f"={question['title']}" if question["title"] else "out",
    )


class GradesForm(forms.Form):
    released = forms.TypedChoiceField(
        label=_("Which grades"),
        choices=[("no", _("As they stand now, released or not")), ("yes", _("As released to students"))],
        initial="no",  # What the page with the button showed.
        coerce=lambda value: value == "yes",
        widget=forms.RadioSelect,
    )
    file_format = forms.ChoiceField(
        choices=[("xlsx", "Excel"), ("csv", "CSV"), *((key, each.name) for key, each in PLATFORMS.items())],
        required=False,
    )
    download = file_field(label=_("Gradebook file"))

    def clean(self) -> None:
        file_format = self.cleaned_data.get("file_format")
        download = None if file_format else upload_of(self.cleaned_data.get("download"))
        if not (file_format or download):
            self.add_error("download", _("Choose the gradebook file that you downloaded."))
        self.cleaned_data |= {"file_format": file_format or "csv", "download": download}


class MaximaForm(forms.Form):
    """What each column of a platform's gradebook is out of."""

    def __init__(self, data: Any, headers: list[str]) -> None:
        super().__init__(data)
        for n, header in enumerate(headers):
            self.fields[f"maximum_{n}"] = forms.DecimalField(
                label=header, min_value=Decimal("0.01"), max_digits=9, decimal_places=2
            )
