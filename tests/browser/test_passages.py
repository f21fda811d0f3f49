"""Comments on each kind of passage, by mouse, by touch and by keyboard, and how their author reads them."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from peerassess.reviews.margins import comments_for_staff
from tests.browser.test_accessibility import faults_of
from tests.factories import make_course, make_member
from tests.grades.classes import give_score, release
from tests.reviews.classes import finish
from tests.reviews.commenting import AUTHOR, comment, handed_in, on_words, review_of, staff_comment
from tests.reviews.pages import url
from tests.submissions import files
from tests.submissions.pages import after

TEXT = (
    f"I am {AUTHOR} 👩‍🔬. **Tides** follow $\\frac{{a}}{{b}}$ closely. 月が潮を起こす。\n\n"
    "The sun helps a little. Winds do the rest."
)
PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}
RECTANGLE = """(root, words) => {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (!walker.nextNode().data.includes(words));
  const [node, range] = [walker.currentNode, new Range()];
  range.setStart(node, node.data.indexOf(words));
  range.setEnd(node, range.startOffset + words.length);
  const {top} = range.getClientRects()[0];
  if (top < 100 || top > innerHeight - 200) scrollBy(0, top - innerHeight / 2);
  return range.getClientRects()[0].toJSON();
}"""


@pytest.fixture
def course(transactional_db):
    return make_course()


@pytest.fixture
def answer(course):
    attached = {
        "essay.docx": files.essay(AUTHOR),
        "halve.py": files.program(AUTHOR),
        "plot.jpg": files.photo(size=(600, 300)),
        "talk.webm": files.recording(),
    }
    return handed_in(course, TEXT, attached)


@pytest.fixture
def typed(course):
    return handed_in(course, TEXT)


def open_review(page_of, review, **options):
    page = page_of(review.grader, **options)
    page.goto(url("reviews-write", review.assignment, review.public_id))
    page.get_by_role("button", name="Comment on a passage").wait_for()
    return page


def where(page, words):
    """The left end, the right end and the middle height of these words of the work."""
    box = page.locator(".answer").evaluate(RECTANGLE, words)
    return box["left"] + 1, box["right"] - 1, box["top"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def select(page, first, last):
    where(page, last)  # It scrolls, if need be, before anything is measured.
    (left, _, y), (_, right, to_y) = where(page, first), where(page, last)
    drag(page, (left, y), (right, to_y))
    page.get_by_role("button", name="Comment", exact=True).click()


def within(picture, x, y):
    picture.evaluate("picture => picture.scrollIntoView({block: 'center'})")
    box = picture.bounding_box()
    return box["x"] + x * box["width"], box["y"] + y * box["height"]


def write(page, text):
    expect(page.locator(".comment textarea:focus")).to_have_value("")
    page.keyboard.type(text)
    page.keyboard.press("Escape")
    expect(page.locator(".comment-end [role=status]").filter(has_text="Saving")).to_have_count(0)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def passages(answer):
    """By each comment's text, as the author reads the work."""
    staff = make_member(answer.question.assignment.course, "instructor")
    return {
        each.text: each.passage for each in comments_for_staff(staff, answer, answer.submission.reviews.all())
    }


def region(passage):
    return pytest.approx([getattr(passage.anchor, name) for name in ("x", "y", "width", "height")], abs=0.02)


def passes_axe(page):
    page.evaluate(Axe().axe_script)
    return list(faults_of(page)) == []


def seek(page, seconds):
    page.locator("video").evaluate(f"player => player.currentTime = {seconds}")
    return page.get_by_role("button", name=f"Comment at 0:0{seconds}")


def test_words_selected_before_the_script_arrives_can_get_a_comment(typed, page_of):
    review, held = review_of(typed), []
    page = page_of(review.grader)
    page.route("**/comments/writing.js", lambda route: held.append(route))
    with page.expect_request("**/comments/writing.js"):
        page.goto(url("reviews-write", review.assignment, review.public_id), wait_until="commit")
    page.get_by_text("The sun helps a little.").select_text()
    page.wait_for_timeout(100)  # For the browser to tell of the selection, with nobody listening.
    held[0].continue_()
    page.get_by_role("button", name="Comment", exact=True).click()
    write(page, "early")
    assert passages(typed)["early"].anchor.quote == "The sun helps a little. Winds do the rest."


def test_by_mouse(answer, page_of):
    page = open_review(page_of, review_of(answer), viewport={"width": 1400, "height": 900})
    select(page, "Tides", "潮")
    write(page, "words")
    select(page, "pull", "uneven")
    write(page, "word")
    select(page, "def", "return")
    write(page, "lines")
    picture = page.locator("[data-type=picture] img")
    drag(page, within(picture, 0.25, 0.2), within(picture, 0.75, 0.6))
    write(page, "region")
    seek(page, 2).click()
    write(page, "moment")

    found = passages(answer)
    assert found["words"].quote == "Tides follow ab closely. 月が潮"
    assert (found["word"].quote, found["lines"].place) == ("pull is uneven", "Lines 5 to 6")
    assert (region(found["region"]), found["moment"].place) == ([0.25, 0.2, 0.5, 0.4], "At 0:02")

    page.reload()
    expect(mark := page.locator("mark.passage").first).to_have_text("Tides")
    expect(page.locator(".lines > .passage")).to_have_count(2)
    expect(page.locator(".has-margin")).to_be_visible()
    card, words = page.locator(".comment").first.bounding_box(), mark.bounding_box()
    assert card["y"] == pytest.approx(words["y"], abs=4)
    assert card["x"] > page.locator(".answer").bounding_box()["width"]
    frame, image = page.locator(".region").bounding_box(), picture.bounding_box()
    assert frame["x"] == pytest.approx(image["x"] + image["width"] / 4, abs=3)
    assert frame["y"] == pytest.approx(image["y"] + image["height"] / 5, abs=3)
    assert passes_axe(page)


def test_by_touch(answer, page_of):
    page = open_review(page_of, review_of(answer), **PHONE)

    def tap(*passage):
        for words in passage:
            left, _, y = where(page, words)
            page.touchscreen.tap(left + 4, y)
        page.get_by_role("button", name="Comment here").tap()

    page.get_by_role("button", name="Comment on a passage").tap()
    tap("sun", "Winds")
    write(page, "words")
    page.get_by_role("button", name="Comment on a passage").tap()
    tap("halve", "return")
    write(page, "lines")

    page.get_by_role("button", name="Comment on a part of it").tap()
    picture, screen = page.locator("[data-type=picture] img"), page.context.new_cdp_session(page)
    points = [within(picture, x, y) for x, y in [(0.1, 0.2), (0.3, 0.4), (0.6, 0.7)]]
    for kind, (x, y) in zip(["touchStart", "touchMove", "touchMove"], points, strict=True):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert passes_axe(page)
    page.get_by_role("button", name="Comment here").tap()
    write(page, "region")
    seek(page, 3).tap()
    write(page, "moment")

    found = passages(answer)
    assert found["words"].quote == "The sun helps a little. Winds do the rest."
    assert (found["lines"].place, found["moment"].place) == ("Lines 5 to 6", "At 0:03")
    assert region(found["region"]) == [0.1, 0.2, 0.5, 0.5]
    expect(page.locator('[data-block="0"] > p + .comment textarea')).to_have_value("words")


def test_by_keyboard(answer, page_of):
    page = open_review(page_of, review_of(answer))
    spoken = page.locator(".comment-bar [role=status]")

    def go_down_to(words):
        for _ in range(30):
            if words in spoken.text_content():
                return
            press(page, "ArrowDown")
        pytest.fail(f"The keys never reach {words}")

    page.get_by_role("button", name="Comment on a passage").press("Enter")
    go_down_to("The sun")
    press(page, "ArrowRight", "ArrowRight", "Shift+ArrowRight", "Enter")
    write(page, "words")
    press(page, "Enter")  # The focus is back on the button, and the choice goes on from the last passage.
    go_down_to("Picture 1")
    press(page, "Enter", "Enter")
    write(page, "in word")
    press(page, "Enter")
    go_down_to("def halve")
    press(page, "Shift+ArrowDown", "Enter")
    write(page, "lines")
    press(page, "Enter", "ArrowDown", "Enter", *["ArrowLeft"] * 5, *["Shift+ArrowDown"] * 5, "Enter")
    write(page, "region")
    page.locator("video").press("End")
    page.get_by_role("button", name="Comment at 0:0").press("Enter")
    write(page, "moment")

    found = passages(answer)
    assert (found["words"].quote, found["lines"].place) == ("sun helps", "Lines 5 to 6")
    assert found["in word"].anchor.attachment == answer.attachments.first().public_id
    box = found["region"].anchor
    assert (box.x, box.width, box.height) == (0.25, 0.3, 0.2)
    assert found["moment"].anchor.seconds > 3


def test_a_page_of_a_pdf_and_the_cells_of_a_notebook(course, page_of):
    attached = {"proof.pdf": files.pdf("First", "The moon pulls."), "means.ipynb": files.notebook(AUTHOR)}
    answer = handed_in(course, "", attached)
    page = open_review(page_of, review_of(answer), viewport={"width": 1400, "height": 900})
    picture = page.get_by_role("img", name="Page 2")
    drag(page, within(picture, 0.1, 0.4), within(picture, 0.6, 0.5))
    write(page, "region")
    page.get_by_text("Page 2 as text").click()
    for first, last in [("moon", "pulls"), ("Means", "hidden"), ("def", "return"), ("done", "done")]:
        select(page, first, last)
        write(page, first)

    found = passages(answer)
    assert (found["region"].place, region(found["region"])) == ("A part of page 2", [0.1, 0.4, 0.5, 0.1])
    assert [found[text].quote for text in ("moon", "done")] == ["moon pulls", "done"]
    assert (found["Means"].quote[:10], found["def"].place) == ("Means, by ", "Lines 1 to 2")

    page.reload()
    expect(page.locator(".answer .comment:visible")).to_have_count(5)
    page.get_by_role("button", name="Zoom in").first.click()
    expect(page.locator(".regions > span")).to_have_js_property(
        "offsetWidth", picture.evaluate("each => each.width")
    )


def test_on_a_phone_a_comment_follows_its_paragraph_of_a_word_document(course, page_of):
    answer = handed_in(course, "", {"essay.docx": files.essay()})
    review, place = review_of(answer), {"attachment": answer.attachments.get().public_id, "block": 1}
    for words in ("uneven", "Neap", "On tides"):
        comment(review, words, on_words(words, **place), key=words[:2])
    page = open_review(page_of, review, viewport=PHONE["viewport"])

    before = page.locator(".document :not(.comment):has(+ .comment)")
    expect(before).to_have_text(["On tides", "The pull is uneven, by a factor of 107", "SpringNeap"])


def test_a_comment_that_others_push_down_stays_under_the_mouse(typed, page_of):
    review = review_of(typed)
    for words in ("Tides", "follow", "closely"):
        comment(review, words, on_words(words), key=words)
    page = open_review(page_of, review, viewport={"width": 1400, "height": 900})
    last = page.locator(".has-margin .comment").last
    before = last.bounding_box()

    last.get_by_role("textbox").hover()
    expect(page.locator("mark.pointed")).to_have_text("closely")
    page.mouse.down()
    assert last.bounding_box() == before
    page.mouse.up()
    expect(page.locator("mark.current")).to_have_text("closely")
    last.get_by_role("button", name="Done").click()
    expect(page.locator(".current")).to_have_count(0)


def test_the_first_comment_leaves_its_passage_where_it_was(course, page_of):
    answer = handed_in(course, "\n\n".join(["The tide comes in and goes out. " * 9] * 9 + [TEXT] * 9))
    page = open_review(page_of, review_of(answer), viewport={"width": 1280, "height": 800})
    before = where(page, "Winds")[2]
    select(page, "Winds", "rest")

    box = page.locator(".has-margin mark").first.bounding_box()
    assert box["y"] + box["height"] / 2 == pytest.approx(before, abs=4)


def test_finishing_saves_what_was_just_typed_and_the_deadline_says_what_it_refuses(typed, page_of):
    review = review_of(typed)
    page = open_review(page_of, review)
    address = page.url
    page.get_by_label("Score").fill("7")
    select(page, "sun", "helps")
    page.keyboard.type("How much?")
    page.get_by_role("button", name="Finish review").click()
    expect(page.get_by_text("Your review is saved")).to_be_visible()
    assert list(passages(typed)) == ["How much?"]

    page.goto(address)
    area = page.get_by_label("Your comment on this passage")
    with after(review.assignment.review_by):
        area.fill("How much? Too late.")
        expect(page.locator(".comment.unsaved")).to_contain_text("Not saved:")
        expect(area).to_have_value("How much? Too late.")
        later = page.context.new_page()
        later.goto(address)
        expect(later.locator(".comment .prose")).to_have_text("How much?")
        expect(later.get_by_role("button", name="Comment on a passage")).to_have_count(0)


def test_a_comment_outlasts_a_lost_connection_a_closed_tab_and_a_second_tab(typed, page_of):
    review = review_of(typed)
    page = open_review(page_of, review)
    # It arrives, but its answer is lost.
    page.route("**/comment/", lambda route: (route.fetch(), route.abort()))
    select(page, "sun", "helps")
    page.keyboard.type("How much?")
    expect(page.get_by_text("Not saved: no connection")).to_be_visible()
    page.route("**/comment/", lambda route: route.abort())
    page.keyboard.type(" Say so.")
    page.get_by_label("Score").fill("7")
    page.get_by_role("button", name="Finish review").click()
    expect(page.get_by_text("A comment on a passage is not saved yet")).to_be_visible()

    first, second, address = page.context.new_page(), page.context.new_page(), page.url
    page.close()
    for tab in (first, second):
        tab.goto(address)
        expect(tab.locator(".comment textarea")).to_have_value("How much? Say so.")
        expect(first.locator(".comment").get_by_text("Saved", exact=True)).to_be_visible()
    for tab, text in [(first, "Good. How much? Say so."), (second, "How much? Say so. Grace Hopper")]:
        with tab.expect_response("**/comment/"):
            tab.locator(".comment textarea").fill(text)
    expect(second.locator(".comment textarea")).to_have_value("Good. How much? Say so. Grace Hopper")
    expect(second.get_by_text("This seems to name you")).to_be_visible()
    assert review.comments.count() == 1

    second.on("dialog", lambda dialog: dialog.accept())
    second.get_by_role("button", name="Delete").click()
    expect(second.locator(".comment, mark")).to_have_count(0)
    assert not review.comments.exists()


@pytest.mark.parametrize("route", ["staff-queue-answer", "staff-groups-answer"])
def test_staff_comment_and_go_on_at_once(typed, page_of, route):
    assignment, marker = typed.question.assignment, make_member(typed.question.assignment.course, "assistant")
    page = page_of(marker)
    page.goto(url(route, assignment, *([typed.question_id] if "groups" in route else []), typed.pk))
    page.get_by_role("button", name="Comment on a passage").wait_for()
    select(page, "Winds", "rest")
    page.keyboard.type("No: 1 cause.")
    page.locator("form[data-scoring] input[type=number]").fill("6")
    page.get_by_role("button", name="Save and go on").click()
    expect(page.locator(".commented")).to_have_count(0)
    assert passages(typed)["No: 1 cause."].quote == "Winds do the rest"
    assert typed.staff_scores.get().value == 6


def test_the_author_reads_everybodys_comments_in_place_or_one_reviewers(answer, page_of):
    assignment = answer.question.assignment
    instructor = make_member(assignment.course, "instructor")
    _essay, code, plot, talk = (
        {"attachment": each.public_id, "block": 1} for each in answer.attachments.all()
    )
    reviews = sorted((review_of(answer), review_of(answer, "Alan Turing")), key=lambda each: each.public_id)
    comment(reviews[0], "Which tides?", on_words("Tides follow"))
    comment(reviews[0], "Show this.", {"kind": "moment", "seconds": 2} | talk, key="two")
    comment(reviews[1], "Too vague.", on_words("follow ab closely"))
    comment(reviews[1], "Use `//` here.", {"kind": "lines", "first": 6, "last": 6} | code, key="two")
    frame = {"kind": "region", "x": 0.1, "y": 0.1, "width": 0.4, "height": 0.5}
    staff_comment(instructor, answer, "Label the axes.", frame | plot)
    for number, review in enumerate(reviews, 1):
        finish(review.grader, review, comment=f"Overall remark {number}.")
    give_score(instructor, answer, 8, "A sound essay.")
    with after(assignment.review_by):
        release(instructor, assignment)
        page = page_of(answer.submission.authors.get())
        page.goto(url("result", assignment))
        expect(page.locator(".comment:visible")).to_have_count(5)
        expect(page.locator("mark.passage").first).to_have_text("Tides")
        for card in page.locator(".comment").all():
            card.click(position={"x": 20, "y": 5})  # Nothing covers it or cuts it off.
        page.evaluate(Axe().axe_script)
        assert page.evaluate("axe.run().then(report => report.violations.map(each => each.id))") == []

        page.get_by_role("button", name="Reviewer 2").click()
        expect(page.locator(".comment:visible .prose")).to_have_text(["Too vague.", "Use // here."])
        assert "".join(page.locator("mark.passage").all_text_contents()) == "follow ab closely"
        expect(page.get_by_text("Overall remark 1.")).to_be_hidden()

        page.get_by_role("button", name="Everybody").click()
        page.get_by_role("button", name="At 0:02").click()
        assert page.locator("video").evaluate("player => player.currentTime") >= 2
        page.emulate_media(color_scheme="dark")
        page.set_viewport_size(PHONE["viewport"])
        expect(page.locator(".has-margin")).to_have_count(0)
        expect(page.locator(".comment:visible")).to_have_count(5)
        assert list(faults_of(page)) == []
