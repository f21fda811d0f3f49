"""Reviewing as a student does it, through the pages."""

from django.urls import reverse


def url(route, assignment, *more):
    return reverse(route, args=[assignment.public_id, *more])


def ask(client, assignment):
    """Press the button for the next review, and return the one that opens, if any."""
    page = client.post(url("reviews-next", assignment), headers={"Referer": url("reviews", assignment)})
    return assignment.reviews.filter(public_id=page.url.split("/")[-2]).first()


def send(client, review, value="7", comment="Clear.", route="reviews-write", **more):
    prefix = f"q{review.assignment.questions.get().pk}"
    data = {f"{prefix}-value": value, f"{prefix}-comment": comment} | more
    return client.post(url(route, review.assignment, review.public_id), data, follow=True)


def review_all(client, assignment):
    reviewed = []
    while review := ask(client, assignment):
        assert "Your review is saved" in send(client, review).text
        reviewed.append(review.submission)
    return reviewed
