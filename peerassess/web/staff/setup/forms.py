"""An assignment's settings, a few at a time. These forms only validate: the domain does the saving."""

import json
from datetime import timedelta
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

import clustering
import grading
from peerassess.assignments.models import MAX_PROMPT_LENGTH, Assignment, FileKind
from peerassess.assignments.starters import starter_rubrics
from peerassess.runs.encoders import encoder_names
from peerassess.web.editing import EditForm
from peerassess.web.forms import LocalTimeInput
from peerassess.workflows.purposes import AssignmentPurpose

METHOD_NAMES = {
    "consensus": _("Consensus: corrects for strict, generous and careless reviewers (recommended)"),
    "mean": _("Mean of the reviewers' scores"),
    "median": _("Median of the reviewers' scores"),
    "factorization": _("Factorization of the reviewers' preferences, with the answers' words"),
    "factorization-no-words": _("Factorization of the reviewers' preferences alone"),
}
ENCODER_NAMES = {
    "lexical": _("By wording (needs no download)"),
    "neural": _("By wording and meaning"),
    "fasttext": _("fastText word vectors"),
    "xlm-r-12": _("XLM-R, 12 layers"),
    "xlm-r-24": _("XLM-R, 24 layers"),
    "xlm-r-finetuned": _("XLM-R, fine-tuned on five answers that you score"),
}
HELP = {
    "instructions": _("Shown above the questions. Markdown, with $math$ and `code`."),
    "in_teams": _(
        "A team gets one grade for its work, and each member reviews alone. Form teams "
        "on the course's People page."
    ),
    "teammate_cap": _(
        "With 20, factors lie between 0.8 and 1.2. With 0, you see the ratings, but they change no grade."
    ),
    "teammate_days": _("From each team's own deadline. They can begin once they have handed in."),
    "auto_release_at": _(
        "Leave it empty to release them yourself. Students with something unsettled, such as a flagged "
        "review or a missing grade, are held back. "
        "If a problem affects the whole class, nothing is released. You are told either way."
    ),
    "review_by": _("Only where students review each other."),
    "grace_minutes": _(
        "Work handed in this soon after the deadline is not late. Reviewing starts afterwards."
    ),
    "late_until": _("Leave it empty to accept no late work."),
    "late_penalty": _("Taken off the grade as author, for each day or part of a day."),
    "reviews_required": _("Four or more give steadier grades. A very small class is given fewer."),
    "grader_weight": _("The rest is the grade as author. Students see both shares beforehand."),
    "min_comment_words": _(
        "In all its comments together. 30 is two or three sentences. In Chinese, Japanese or Thai, each "
        "character counts. Finished reviews stay finished if you raise it."
    ),
    "asks_criterion_comments": _("Reviewers must then say why they chose each level."),
    "helpfulness_weight": _(
        "The rest is accuracy. Above 0, authors rate the comments on their work before they see any score. "
        "50 suits essays and projects."
    ),
    "rating_days": _("From the review deadline. Releasing grades ends this time early."),
    "lease_hours": _("After that, the work is offered to someone else too. Both reviews count."),
    "gives_credit": _(
        "Only in a round without grades. Handing in and reviewing then earn the points above, whatever the "
        "reviews say. Without it, the round stays out of the gradebook."
    ),
    "same_reviewers": _(
        "They can best judge what has improved. Others step in where someone is missing, or may not review "
        "that work."
    ),
    "practice": _("It applies once you have added examples to practise on."),
    "self_assessment": _("It never affects the grade."),
    "appeal_days": _("From the release of their grade. With 0, there are no appeals."),
    "use_text": _(
        "Under Consensus it moves the grade from the reviews by half a point at most, "
        "and only as far as this class's "
        "scores bear out."
    ),
}
WIDGETS = {
    "instructions": forms.Textarea({"rows": 4}),
    "mode": forms.RadioSelect,
    "allocation": forms.RadioSelect,
    "sections": forms.RadioSelect,
    "practice": forms.RadioSelect,
    **dict.fromkeys(["opens_at", "submit_by", "review_by", "late_until", "auto_release_at"], LocalTimeInput),
}


def accepts_field() -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(
        label=_("Files that students may attach"),
        choices=FileKind.choices,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=_(
            "We remove the author's name from documents and code. It cannot be removed from what a "
            "picture or recording shows, or from other files, and students are told so."
        ),
    )


class NewAssignmentForm(forms.ModelForm[Assignment]):
    prompt = forms.CharField(
        label=_("Question"),
        required=False,
        max_length=MAX_PROMPT_LENGTH,
        widget=forms.Textarea({"rows": 5}),
        help_text=_("Replace this example with your own question. You can add more questions next."),
    )
    starter = forms.ChoiceField(
        label=_("Rubric"),
        choices=lambda: [(key, starter.title) for key, starter in starter_rubrics().items()],
        help_text=_("A starting point, which you can edit."),
    )
    accepts = accepts_field()
    # Set by the script that ticks what suits the rubric. Without it, no tick means "what suits the rubric".
    accepts_was_proposed = forms.BooleanField(required=False, widget=forms.HiddenInput)

    class Meta:
        model = Assignment
        fields = [
            *("title", "mode", "opens_at", "submit_by", "review_by"),
            *("reviews_required", "grader_weight", "min_comment_words"),
        ]
        widgets = WIDGETS
        help_texts = HELP

    def __init__(self, data: Any, purpose: AssignmentPurpose) -> None:
        now = timezone.localtime().replace(second=0, microsecond=0)
        tonight = now.replace(hour=23, minute=59)
        dates = {"submit_by": tonight + timedelta(days=7), "review_by": tonight + timedelta(days=14)}
        suiting = {key: starter.accepts for key, starter in starter_rubrics().items()}
        question = {"prompt": purpose.prompt, "starter": purpose.starter, "accepts": suiting[purpose.starter]}
        super().__init__(data, initial={"opens_at": now, **dates, **question, **purpose.settings})
        if self.is_bound and "min_comment_words" not in self.data:
            del self.fields["min_comment_words"]
        self.fields["starter"].widget.attrs["data-accepts"] = json.dumps(suiting)


class BasicsForm(EditForm, forms.ModelForm[Assignment]):
    class Meta:
        model = Assignment
        fields = [
            *("title", "instructions", "mode", "in_teams", "points", "gives_credit", "appeal_days"),
            *("opens_at", "submit_by", "review_by", "grace_minutes", "late_until", "late_penalty"),
            "auto_release_at",
        ]
        widgets = WIDGETS
        help_texts = HELP


class ReviewingForm(EditForm, forms.ModelForm[Assignment]):
    class Meta:
        model = Assignment
        fields = [
            *("reviews_required", "grader_weight", "allocation", "lease_hours"),
            *("sections", "same_reviewers", "practice", "self_assessment"),
            *("min_comment_words", "asks_criterion_comments", "helpfulness_weight", "rating_days"),
        ]
        widgets = WIDGETS
        help_texts = HELP

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if self.instance.revises_id is None:
            del self.fields["same_reviewers"]
        if self.instance.is_feedback_only:
            del self.fields["practice"]
            self.fields["grader_weight"].label = _("Share of the credit for reviewing, in percent")
            self.fields["grader_weight"].help_text = _("The rest is for handing in.")
        if not self.instance.is_in_gradebook:
            del self.fields["grader_weight"]
        # The page shows some only in one mode. What it did not send stays as it is.
        for name in ("min_comment_words", "helpfulness_weight", "rating_days"):
            if self.is_bound and name not in self.data:
                del self.fields[name]


class TeammateSettingsForm(EditForm, forms.ModelForm[Assignment]):
    class Meta:
        model = Assignment
        fields = ["rates_teammates", "teammate_cap", "teammate_days"]
        help_texts = HELP


class MethodsForm(EditForm, forms.ModelForm[Assignment]):
    method = forms.ChoiceField(
        label=_("How reviewers' scores become grades"),
        choices=[(name, METHOD_NAMES[name]) for name in grading.METHODS],
        widget=forms.RadioSelect,
    )
    encoder = forms.ChoiceField(
        label=_("How answers are compared"),
        required=False,
        choices=lambda: [
            ("", _("The best that is installed")),
            *((name, ENCODER_NAMES.get(name, name)) for name in encoder_names()),
        ],
    )
    algorithm = forms.ChoiceField(
        label=_("How groups are formed"),
        required=False,
        choices=[("", _("The default")), *((name, name) for name in clustering.ALGORITHMS)],
    )

    class Meta:
        model = Assignment
        fields = ["method", "use_text", "encoder", "algorithm"]
        help_texts = HELP
