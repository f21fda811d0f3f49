"""Expressions for telling answers apart without fetching their whole text."""

from django.db.models import TextField, Value
from django.db.models.functions import MD5, Concat, Trim

WHOLE_TEXT = Concat(Trim("text"), Value("\n"), Trim("attachment_text"), output_field=TextField())
# Case counts: CO is not Co.
DIGEST = MD5(WHOLE_TEXT)
