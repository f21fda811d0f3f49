"""Uploads at a real web server."""

from concurrent.futures import ThreadPoolExecutor

import requests

from peerassess.accounts.tokens import issue_token
from peerassess.cli.web_server.request_threads import ThreadCounts
from peerassess.submissions.models import Answer, Attachment
from tests.factories import make_course, make_member
from tests.services.campus import Campus
from tests.submissions.files import recording
from tests.submissions.pages import taking_files

MORE_THAN_THE_THREADS = 12


def test_uploads_hold_up_no_page_and_need_neither_redis_nor_a_worker(university, redis_server):
    redis_server.stop()
    university.serve("--only", "web", "--processes", "1")
    assignment = taking_files(make_course())
    assignment.questions.update(file_kinds=["media"])
    question, video = assignment.questions.get().pk, recording()
    headers = {"Authorization": f"Bearer {issue_token(make_member(assignment.course).user, 'tests')}"}

    def call(method, path, more=(), **body):
        with requests.Session() as session:
            session.trust_env = False
            address = f"{university.url}/api/v1/assignments/{assignment.public_id}/{path}"
            return session.request(method, address, headers=headers | dict(more), timeout=240, **body)

    sent = {"data": {"question": question}, "files": {"file": ("talk.webm", video)}}
    with ThreadPoolExecutor(MORE_THAN_THE_THREADS) as pool:
        with Campus.stalled_at(university, Attachment, "ACCESS EXCLUSIVE") as until_reached:
            uploads = [
                pool.submit(call, "POST", "my/attachments/", **sent) for _ in range(MORE_THAN_THE_THREADS)
            ]
            until_reached(by=ThreadCounts.among(1).uploads)
            assert [call("GET", "questions/").status_code for _ in range(5)] == [200] * 5
            assert not any(each.done() for each in uploads)
        [attached] = {each.result().json()["id"] for each in uploads}

    assert call("POST", "my/submission/", json={"answers": []}).ok
    assert Answer.objects.get().attachments.get().public_id == attached
    whole = call("GET", f"attachments/{attached}/").content
    part = call("GET", f"attachments/{attached}/", {"Range": "bytes=100-199"})
    assert (part.status_code, part.content) == (206, whole[100:200])
