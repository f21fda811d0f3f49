import re
from contextlib import closing

from playwright.sync_api import expect

from tests.services.servers import wait_for
from tests.services.site import Serving, Site


def test_the_demo_has_every_phase_and_real_results_and_touches_no_real_data(open_page, tmp_path):
    real = tmp_path / "real"
    with closing(Site(real, database_url=f"sqlite:///{real}/site.sqlite3")) as site:
        demo = Serving(["demo", "--port", str(site.port)], site.environment, tmp_path / "demo.log")
        site.servings.append(demo)
        wait_for(lambda: "Ctrl-C" in demo.output or demo.process.poll() is not None, seconds=400)
        page = open_page(site.url)

        page.goto("/")
        page.get_by_role("button", name="Enter as the instructor").click()
        page.get_by_role("link", name="Writing to Persuade").first.click()
        page.get_by_role("link", name="Team project: improve the campus").click()
        page.get_by_role("link", name="Grades", exact=True).click()
        page.get_by_role("link", name="Teammates").first.click()
        expect(page.get_by_text("One of us came to the first meeting")).to_be_attached()

        page.goto("/")
        page.get_by_role("link", name="Reasoning with Data").first.click()
        for phase in ("Draft", "Handing in", "Reviewing", "Grading", "Released"):
            expect(page.get_by_text(phase, exact=True).first).to_be_visible()
        page.get_by_role("link", name="Correlation and cause").click()
        page.get_by_role("link", name="Ranking", exact=True).click()
        expect(page.get_by_role("heading", name=re.compile("Ranking")).first).to_be_visible()

        page.get_by_role("button", name="Student", exact=True).click()
        for step in ("Start writing", "Review", "See grade and feedback"):
            expect(page.get_by_role("link", name=step, exact=True).first).to_be_visible()
        page.get_by_role("link", name="Optional lab: the bootstrap").first.click()
        page.get_by_role("link", name="Reviews to write").click()
        page.get_by_role("button", name="Start reviewing").click()
        expect(page.get_by_text("# Author: name_hidden")).to_be_visible()

        page.get_by_role("button", name="Admin", exact=True).click()
        expect(page.get_by_role("row", name=re.compile("Grading.*Finished")).first).to_be_visible()
        assert demo.stop() == 0
    assert not real.exists()


def test_a_real_site_has_no_one_click_sign_in(client, db):
    assert client.post("/demo/", {"role": "admin"}).status_code == 404
    assert "Enter as" not in client.get("/accounts/login/").text
