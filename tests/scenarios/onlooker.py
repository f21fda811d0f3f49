"""A student who reads all that the site will give them, also under the ids of their classmates' things."""

import re
from io import BytesIO
from itertools import product
from zipfile import is_zipfile

from django.core.cache import caches
from django.test import Client
from django.urls import reverse

from peerassess.submissions.models import Attachment, Version
from peerassess.workflows.reminders import queue_reminders
from tests.api.clients import Caller
from tests.submissions.files import unzipped
from tests.tour.routes import all_routes

# What differs each time that a page is opened.
ONE_OFF = re.compile(r'(csrfmiddlewaretoken" value=|form-id" value=|CSRFToken": )"\w*"')


class Onlooker:
    def __init__(self, member, deliver):
        self.member, self._deliver, self._letters = member, deliver, []
        self._api, self._browser = Caller(member), Client()

    def read(self, assignments):
        """The texts by address. Downloads are unpacked, and the mail is all that they have had so far."""
        caches["process"].clear()  # It counts requests to the API.
        self._browser.force_login(self.member.user)  # Weeks may have passed.
        texts = {"mail": self.read_mail(), "copy": self._copy()}
        for addresses in self._addresses(assignments):
            for address in addresses:
                response = self._get(address)
                if response.status_code == 405:
                    break
                assert response.status_code < 500, address
                if response.status_code != 404:
                    texts[address] = _text_of(response)
        return texts

    def read_again(self, texts):
        """The same addresses, and the copy of their data."""
        again = {each: _text_of(self._get(each)) for each in texts.keys() - {"mail", "copy"}}
        return texts | again | {"copy": self._copy()}

    def read_mail(self):
        queue_reminders()
        self._letters += [each for each in self._deliver() if each.to == [self.member.email]]
        return " ".join(f"{each.subject} {each.body}" for each in self._letters)

    def _copy(self):
        return _text_of(self._browser.post(reverse("profile-data")))

    def _get(self, address):
        return (self._api if address.startswith("/api/") else self._browser).get(address)

    def _addresses(self, assignments):
        """For each route that is open to students, so also for the next one that is added."""
        known = list(map(_ids_in, assignments))
        yield ["/"]
        for route in all_routes():
            rule = route.view.rules.get("GET") if hasattr(route.view, "rules") else route.rule
            if rule and "student" in rule.roles:
                found = (
                    dict(zip(route.parameters, values, strict=True))
                    for ids in known
                    for values in product(*(ids[name] for name in route.parameters))
                )
                yield dict.fromkeys(_address(route, values) for values in found)


def _address(route, values):
    return "/" + re.sub(r"<\w+:(\w+)>", lambda found: str(values[found[1]]), route.pattern)


def _ids_in(assignment):
    files = Attachment.objects.filter(question__assignment__course=assignment.course)
    versions = Version.objects.filter(submission__assignment=assignment)
    return {
        "assignment_id": [assignment.public_id],
        "attachment_id": list(files.values_list("public_id", flat=True)),
        "course_id": [assignment.course.public_id],
        "example_id": [],
        "file_id": [],
        "number": [1],
        "question_id": list(assignment.questions.values_list("pk", flat=True)),
        "review_id": list(assignment.reviews.values_list("public_id", flat=True)),
        "version_id": list(versions.values_list("public_id", flat=True)),
    }


def _text_of(response):
    named = [response.headers.get(name, "") for name in ("Content-Disposition", "Location")]
    return ONE_OFF.sub("", f"{response.status_code} {named} {_unpacked(response.getvalue())}")


def _unpacked(data):
    if not is_zipfile(BytesIO(data)):
        return data.decode(errors="replace")
    return " ".join(f"{name} {_unpacked(part)}" for name, part in unzipped(data).items())
