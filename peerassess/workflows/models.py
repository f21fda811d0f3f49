from django.db import models
from django.utils import timezone

from peerassess.courses.models import Course


class Purge(models.Model):
    """A course that is being deleted. This row goes with the last of it."""

    course = models.OneToOneField(Course, models.CASCADE, primary_key=True, related_name="purge")
    alive_at = models.DateTimeField(default=timezone.now)  # When it was last sent to a worker, or advanced.
