"""Filling in a page's form as a browser would."""

from lxml import html


def form_data(response, containing):
    """What the page's form with this field would send as it stands."""
    form = next(
        form for form in html.fromstring(response.content.decode()).forms if containing in form.fields
    )
    for area in form.iter("textarea"):
        area.text = (area.text or "").removeprefix("\n")  # Browsers drop it, and lxml does not.
    return dict(form.form_values())
