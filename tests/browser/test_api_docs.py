from playwright.sync_api import expect


def test_a_new_token_can_be_tried_in_the_docs_under_the_content_policy(page_of, student):
    page = page_of(student)
    page.goto("/accounts/profile/")
    page.get_by_role("link", name="Manage tokens").click()
    page.get_by_label("What is it for?").fill("Trying it out")
    page.get_by_role("button", name="Make a token").click()
    key = page.locator(".handout code").inner_text()

    page.get_by_role("link", name="Read about the API").click()
    page.get_by_role("button", name="Authorize", exact=True).click(timeout=60_000)
    page.locator(".modal-ux input").fill(key)
    page.get_by_label("Apply credentials").click()
    page.get_by_role("button", name="Close", exact=True).last.click()
    page.get_by_text("Get account", exact=True).click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()

    expect(page.locator(".live-responses-table")).to_contain_text(student.user.username, timeout=30_000)
