from peerassess.workflows.reminders import queue_reminders
from tests.tour.course import FullCourse
from tests.tour.routes import page_routes, pages_for


def test_no_page_leaks_identity(client_of, deliver):
    """tests/api does the same for each of the API's operations."""
    full = FullCourse()
    secrets = {
        secret.lower()
        for peer in full.peers
        for secret in (*peer.name.split(), peer.email, peer.login, peer.student_id)
    }

    def everything_shown_to(member):
        client = client_of(member)
        pages = [page for route in page_routes() for page in pages_for(client, route, full)]
        shown = (f"{page.request['PATH_INFO']} {page.headers} {page.getvalue()}" for page in pages)
        return " ".join(shown).lower()

    queue_reminders()
    mail = [each.message().as_string() for each in deliver() if each.to == [full.student.email]]
    for_student = everything_shown_to(full.student) + " ".join(mail).lower()
    for_staff = everything_shown_to(full.instructor)

    assert mail
    assert "clear." in for_student  # Peers' comments, which they signed.
    assert "is this you?" in for_student  # And those on passages, which point at a name.
    assert "a proof by" in for_student
    assert {secret for secret in secrets if secret in for_student} == set()
    assert {secret for secret in secrets if secret in for_staff} == secrets
