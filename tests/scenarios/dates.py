"""What the tests of deadlines and of owed reviews share."""

from datetime import timedelta

from django.urls import reverse
from lxml import html

from peerassess import clock
from tests.reviews.pages import url

DAY = timedelta(days=1)


def text_of(page):
    return " ".join(html.fromstring(page.text).text_content().split())


def home_of(client):
    return text_of(client.get(reverse("home")))


def hand_in(client, assignment, text, times=None):
    """With `times`, as a web server tells them of a request that it has kept waiting."""
    revision = assignment.drafts.values_list("revision", flat=True).first() or 0
    fields = {f"answer-{assignment.questions.get().pk}": text, "revision": revision, "action": "hand-in"}
    return client.post(url("work", assignment), fields, **{clock.ENVIRON_KEY: times})
