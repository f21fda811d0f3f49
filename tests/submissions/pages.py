"""Writing and handing in as a student does it, through the pages."""

from datetime import timedelta

import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.factories import make_assignment
from tests.forms import form_data
from tests.reviews.pages import url


def taking_files(course, **fields):
    assignment = make_assignment(course, **fields)
    assignment.questions.update(takes_attachments=True)
    return assignment


def after(moment, **more):
    return time_machine.travel(moment + timedelta(**more or {"seconds": 1}))


def editor(client, assignment, text=None):
    """The form of a freshly opened tab, with `text` typed as the first answer."""
    form = form_data(client.get(url("work", assignment)), "revision")
    return form if text is None else form | {f"answer-{assignment.questions.first().pk}": text}


def press(client, assignment, form, action):
    return client.post(url("work", assignment), form | {"action": action}, follow=True)


def autosave(client, assignment, text):
    return client.post(url("work-autosave", assignment), editor(client, assignment, text))


def hand_in(client, assignment, text=None, action="hand-in"):
    return press(client, assignment, editor(client, assignment, text), action)


def attach(client, assignment, files, text=None, action="save"):
    """`files` has each file's content by its name."""
    uploads = [SimpleUploadedFile(name, data) for name, data in files.items()]
    form = editor(client, assignment, text) | {f"files-{assignment.questions.first().pk}": uploads}
    return press(client, assignment, form, action)
