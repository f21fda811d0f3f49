from django.urls import reverse


def url(route, question, *ids):
    return reverse(f"staff-groups-{route}", args=[question.assignment.public_id, question.pk, *ids])
