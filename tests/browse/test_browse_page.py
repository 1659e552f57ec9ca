"""The page, in Chromium."""

import os

import pytest
from playwright.sync_api import expect
from support.browse_picture import shop
from support.browser import CHROMIUM, chromium

pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="Chromium is not on PATH")

MARKUP = "</script><img src=missing.png onerror=document.title=1><!--"


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(scope="module")
def shop_page(tmp_path_factory):
    return written(shop(tmp_path_factory.mktemp("shop")), "--personal")


@pytest.fixture
def tab(browser):
    """Whatever a test does, the page must load nothing, and neither fail nor break its policy."""
    context = browser.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"])
    page = context.new_page()
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
    yield page
    context.close()
    assert faults == []


def written(person, *arguments):
    path = person.home / "page.html"
    person.recall("browse", "-o", path, *arguments)
    return path.as_uri()


def titles(tab):
    return tab.locator(".results .row-title")


def test_a_lead_goes_from_a_feature_to_what_replaced_a_note(tab, shop_page):
    tab.goto(shop_page)
    expect(tab.locator("figure")).to_contain_text("10 notes saved")
    expect(tab.locator("figure")).to_contain_text("deliveries")
    tab.get_by_role("link", name="cut from Refunds").click()
    tab.locator("dd").get_by_role("link", name="Refunds").click()
    expect(tab.locator(".readme")).to_contain_text("A refund never exceeds the charge")
    tab.get_by_role("link", name="Retry a refund once").click()
    tab.reload()
    tab.locator(".notice a").click()
    expect(tab.locator("h1")).to_have_text("Retry a refund three times")
    tab.go_back()
    expect(tab.locator("h1")).to_have_text("Retry a refund once")


def test_search_and_filters_work_by_keyboard_and_are_in_the_link(tab, shop_page):
    tab.goto(shop_page)
    tab.keyboard.type("/RETRY refund")
    expect(titles(tab)).to_have_text(["Retry a refund three times"])
    tab.locator("[name=state]").select_option("retired")
    tab.reload()
    expect(titles(tab)).to_have_text(["Retry a refund once"])
    tab.get_by_role("link", name="Clear").click()
    for name, value, count in [("author", "chen", 3), ("feature", "refunds", 1), ("tag", "idea", 0)]:
        tab.locator(f"[name={name}]").select_option(value)
        expect(titles(tab)).to_have_count(count)
    tab.goto(f"{shop_page}#/notes?q=migration")
    expect(titles(tab)).to_have_count(1)
    tab.keyboard.press("j")
    tab.keyboard.press("Enter")
    expect(tab.locator("dl").last).to_contain_text("db/migrations")


def test_stale_knowledge_shows_in_its_folder_and_has_a_command_to_copy(tab, shop_page):
    tab.goto(f"{shop_page}#/code")
    expect(tab.locator(".place", has_text="web/")).to_contain_text("no notes")
    expect(tab.locator(".place", has_text="cart/")).to_contain_text("1 note")
    tab.locator(".place", has_text="pay.py").get_by_text("1 stale").click()
    expect(titles(tab)).to_have_text(["Split refunds can lose a cent"])
    tab.get_by_role("link", name="To review").click()
    tab.get_by_role("button", name="--still-true").click()
    expect(tab.get_by_text("Copied")).to_be_visible()
    note_id = tab.locator(".quoted small").inner_text()
    assert tab.evaluate("navigator.clipboard.readText()") == f"recall edit {note_id} --still-true"


def test_every_view_fits_a_phone_and_the_theme_can_be_switched(tab, shop_page):
    tab.set_viewport_size({"width": 340, "height": 700})
    tab.emulate_media(color_scheme="dark")
    for view in ("", "notes", "code", "review", "feature?slug=refunds", "note?id=33333333", "note?id=%", "constructor"):
        tab.goto(f"{shop_page}#/{view}")
        tab.reload()
        assert tab.evaluate("document.documentElement.scrollWidth") <= 340, view
    expect(tab.locator("body")).to_have_css("background-color", "rgb(20, 23, 26)")
    tab.get_by_role("button", name="light and dark").click()
    expect(tab.locator("body")).to_have_css("background-color", "rgb(247, 247, 244)")


def test_stored_text_stays_text(tab, ana):
    links = "[a](javascript:void(0)) [b](data:text/html,x) [c](file:///x) [d](x.html) ![e](missing.png)"
    body = f"{MARKUP}\n\n{links} [docs](https://example.com/) **bold**\n\n| a |\n|--:|\n| b |"
    note = ana.save(f"[gotcha] {MARKUP}\n{body}", "--keyword", MARKUP)
    readme = f"---\nname: '{MARKUP}'\nsummary: '{MARKUP}'\nparent: odd\n---\n\n## Notes\n\n- See {MARKUP}\n"
    ana.write(ana.kb / "odd/README.md", readme)
    page = written(ana)
    for view in ("", "notes", "feature?slug=odd", f"note?id={note}"):
        tab.goto(f"{page}#/{view}")
        tab.reload()
        expect(tab.locator("main")).to_contain_text(MARKUP)
        expect(tab.locator("main :is(img, script)")).to_have_count(0)
    expect(tab.locator(".prose a")).to_have_text(["docs"])
    expect(tab.locator(".prose strong")).to_have_text("bold")


def test_a_link_to_a_folded_feature_leads_on(tab, ana):
    ana.recall("init", "stray")
    ana.recall("init", "billing")
    ana.save("Refunds close after 30 days", "--feature", "stray")
    ana.recall("move", "stray", "--to", "billing")
    tab.goto(f"{written(ana)}#/feature?slug=stray")
    tab.locator(".notice a").click()
    expect(tab.locator(".timeline")).to_contain_text("Refunds close after 30 days")


def test_a_note_is_found_by_the_name_of_its_editor(tab, ana):
    ana.write(ana.kb / "_project/memories-bo.md", "- **2026-05-01** [id:abcd1234]: Deploy on Fridays\n- Use pnpm\n")
    ana.recall("edit", "abcd1234", "--text", "Never deploy on Fridays")
    tab.goto(f"{written(ana)}#/notes?q=ana")
    expect(titles(tab)).to_have_text(["Never deploy on Fridays"])


def test_an_empty_kb_says_how_to_start_and_a_long_list_comes_in_pages(tab, ana):
    page = written(ana)
    for view, words in [("", "recall save"), ("notes", "recall save"), ("code", "no notes"), ("review", "Nothing")]:
        tab.goto(f"{page}#/{view}")
        expect(tab.locator("main")).to_contain_text(words)
    ana.write(ana.kb / "_project/memories-bo.md", "".join(f"- Café {number}\n" for number in range(60)))
    tab.goto(f"{written(ana)}#/notes?q=cafe")
    tab.reload()
    expect(titles(tab)).to_have_count(50)
    tab.get_by_role("button", name="10 left").click()
    expect(titles(tab)).to_have_count(60)
