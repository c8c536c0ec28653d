"""The review desk in Chromium, as a person uses it."""

import re
import threading
from contextlib import suppress

import browsers
import pytest
from helpers import live, waiting
from playwright.sync_api import Error, expect

from memtend import Job

HTML = (
    '<b>bold</b> <script>document.title = "ran"</script> <img src=x onerror="document.title = \'ran\'"> &amp; {{ 7*7 }}'
)


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def follow(link):
    """A click returns before the next page's scripts have run."""
    with link.page.expect_navigation():
        link.click()


def told(page, words):
    """Wait for the toast, and for the page to be drawn again."""
    expect(page.locator("#toast")).to_contain_text(words)
    expect(page.locator("body")).not_to_have_attribute("aria-busy", "true")


def plan_of(agent, size):
    """One plan of `size` merges, which all wait."""
    agent.configure(memory_consolidation={"auto_apply": False})
    for number in range(size):
        for _ in range(2):
            agent.remember(f"Locker {number} holds the spare keys.")
    agent.refine()
    assert [len(plan.changes) for plan in agent.pending()] == [size]
    return [change.change_id for change in waiting(agent)]


def decisions(agent, ids):
    changes = {change.change_id: change for run in agent.refine_runs() for change in agent.changes(run.run_id)}
    return [changes[change_id].state for change_id in ids]


def test_dry_run_then_run_then_an_earlier_cycle_then_undo(page, agent):
    agent.remember("The user lives in Lisbon.", at="2025-01-12")
    agent.remember("The user lives in Porto.", at="2025-09-01")
    page.reload()
    expect(page.get_by_text("No cycle has run yet")).to_be_visible()
    press(page, "Dry run")
    told(page, "Dry run finished: 1 change would apply")
    expect(page.get_by_role("heading", name="What would change")).to_be_visible()
    expect(page.locator(".old mark")).to_have_text("Lisbon")
    expect(page.locator(".new mark")).to_have_text("Porto")
    assert len(live(agent)) == 2

    press(page, "Run now")
    told(page, "Cycle finished: 1 change applied")
    assert live(agent) == ["The user lives in Porto."]
    press(page, "Run now")
    told(page, "Cycle finished: 0 changes")
    expect(page.locator(".change")).to_have_count(0)

    follow(page.locator("#all-cycles .entry").nth(1))
    expect(page.get_by_role("heading", name="Earlier cycle")).to_be_visible()
    expect(page.locator(".change")).to_contain_text("Lisbon")
    press(page, "Undo this cycle")
    press(page.locator("#ask"), "Undo")
    told(page, "Undid 1 change")
    assert len(live(agent)) == 2


def test_progress_shows_while_a_cycle_runs(page, agent):
    go_on = threading.Event()
    agent.remember("The user plays the oboe.")
    agent.add_job(Job("slow_job", lambda view, settings, now: go_on.wait(600) and ()))
    try:
        press(page, "Run now")
        expect(page.locator("#progress")).to_contain_text("slow job")
        expect(page.get_by_role("button", name="Dry run")).to_be_disabled()
    finally:
        go_on.set()
    told(page, "Cycle finished")
    expect(page.locator("#progress")).to_have_count(0)


def test_approve_part_of_a_plan_then_undo_from_the_history(page, agent):
    ids = plan_of(agent, 3)
    page.goto("/review")
    for place in (0, 2):
        page.get_by_label("Select this change").nth(place).check()
    press(page, "Approve selected")
    told(page, "Approved 2 changes")
    expect(page.locator(".change")).to_have_count(1)
    assert decisions(agent, ids) == ["applied", "waiting", "applied"]

    follow(page.get_by_role("link", name="History"))
    expect(page.locator(".change").first).to_contain_text("by ana")
    press(page.locator(".change", has_text="Locker 2"), "Undo")
    told(page, "Undid 1 change")
    assert decisions(agent, ids) == ["applied", "waiting", "undone"]


def test_review_by_keyboard(page, agent):
    ids = plan_of(agent, 6)
    page.goto("/review")
    for keys, words in [
        ("ja", "Approved 1 change"),
        ("r", "Rejected 1 change"),
        ("xjxa", "Approved 2 changes"),
        ("u", "Undid 2 changes"),
    ]:
        page.keyboard.type(keys)
        told(page, words)
    assert decisions(agent, ids) == ["applied", "rejected", "undone", "undone", "waiting", "waiting"]
    page.keyboard.press("A")
    page.keyboard.press("Escape")
    assert len(waiting(agent)) == 2
    page.keyboard.press("A")
    page.keyboard.press("Enter")
    told(page, "Approved 2 changes")
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()


def test_buttons_work_as_soon_as_they_are_drawn(page, agent):
    plan_of(agent, 2)
    page.clock.install(time=0)
    page.goto("/review")
    page.clock.pause_at(3600)  # so that nothing can wait for a timer
    for keys, words in [("ja", "Approved 1 change"), ("r", "Rejected 1 change")]:
        page.keyboard.type(keys)
        told(page, words)
    assert waiting(agent) == []


def test_a_double_click_decides_one_change(page, agent):
    plan_of(agent, 3)
    page.goto("/review")
    page.get_by_role("button", name="Approve", exact=True).first.hover()
    for clicks in (1, 2):
        page.mouse.down(click_count=clicks)
        page.mouse.up(click_count=clicks)
        told(page, "Approved 1 change")
    assert len(waiting(agent)) == 2


def test_the_first_decision_asks_for_a_name_and_keeps_it(browser, agent):
    plan_of(agent, 2)
    with browsers.desk_page(browser, agent, reviewer="") as page:
        page.goto("/review")
        press(page.locator(".change").first, "Approve")
        page.locator("#ask input").fill("Zoë O'Neil")
        page.keyboard.press("Enter")
        told(page, "Approved 1 change")
        page.reload()
        press(page, "Reject")
        told(page, "Rejected 1 change")
    assert [change.approver for change in agent.changes(agent.refine_runs()[0].run_id)] == ["Zoë O'Neil"] * 2


def test_search_pin_correct_and_erase(page, agent):
    agent.remember("The user plays the oboe.")
    note = agent.remember("The user's bicycle is red.", id="a/b?c#d &e")
    page.goto("/memory")
    with page.expect_navigation():
        page.keyboard.type("/bicycle\n")
    follow(page.get_by_role("link", name=re.compile("bicycle is red")))
    press(page, "Pin")
    told(page, "Pinned")
    assert agent.note(note.id).pinned
    press(page, "Correct")
    press(page, "Save")
    told(page, "unchanged")
    page.get_by_label("The right text").fill("The user's bicycle is green.\nIt has a bell.")
    press(page, "Save")
    told(page, "Corrected")
    assert live(agent) == ["The user plays the oboe.", "The user's bicycle is green.\nIt has a bell."]
    expect(page.locator(".change .old")).to_contain_text("bicycle is red")
    press(page, "Erase")
    expect(page.locator("#ask")).to_contain_text("final")
    press(page, "Erase for good")
    told(page, "Erased")
    expect(page.locator("main")).not_to_contain_text("green")
    assert live(agent) == ["The user plays the oboe."]
    assert "bicycle" not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_html_and_script_show_as_typed(page, agent):
    agent.configure(memory_consolidation={"auto_apply": False})
    for source in (None, None, HTML):  # a merge that waits, and a flag
        agent.remember(HTML, HTML, category=HTML, source=source, metadata={HTML: HTML})
    agent.refine()
    for path in ("/cycles", "/review", "/review/flags", "/review/history", "/memory"):
        page.goto(path)
        assert page.locator("main .text").first.text_content() == HTML
        assert page.locator("main script, main img").count() == 0
    page.get_by_label("Search").fill(HTML)
    follow(page.get_by_role("button", name="Search", exact=True))
    expect(page.get_by_label("Search")).to_have_value(HTML)
    follow(page.locator("a.entry").first)
    assert page.locator("#note-text").text_content() == HTML
    assert page.get_by_label("The right text").input_value() == HTML
    press(page, "Pin")
    told(page, "Pinned")
    assert page.locator("main script, main img").count() == 0
    assert page.title() == "Note · memtend"


def test_schedule(page, agent):
    press(page, "Run on a schedule")
    page.get_by_label("Every").fill("0")
    press(page, "Save schedule")
    told(page, "greater than 0")
    assert agent.refine_schedule() is None
    page.get_by_label("Every").fill("6")
    page.get_by_label("Only preview").check()
    press(page, "Save schedule")
    told(page, "Schedule saved")
    expect(page.locator("#scheduled")).to_contain_text("A dry run every 6 h")
    expect(page.get_by_text("No worker is running")).to_be_visible()
    schedule = agent.refine_schedule()
    assert (schedule.interval_hours, schedule.dry_run, agent.refine_cycle) == (6, True, True)
    press(page, "Change schedule")
    press(page, "Turn off")
    told(page, "The schedule is off")
    assert agent.refine_schedule() is None


def test_every_page_fits_a_desktop_and_a_phone(page, agent, tmp_path):
    """Leaves a screenshot of each in its temporary folder."""
    long_word = "W" * 200
    agent.register_tools([{"name": "find_order", "description": long_word, "parameters": {}}])
    agent.persona = {"name": "Robin", "guardrails": [long_word]}
    agent.record(long_word, [{"role": "user", "content": f"I live in Oslo. {long_word}"}])
    entity = agent.set_attribute(long_word, "office", long_word)
    note = agent.remember(f"The key is {long_word}.", source="lost", category=long_word)
    agent.remember("Ben plays the oboe.", long_word)
    plan_of(agent, 1)
    paths = [*browsers.PAGES, f"/memory/note?id={note.id}", f"/memory/entity?id={entity.id}"]
    too_wide = []
    for number, path in enumerate([*paths, f"/memory/conversation?id={long_word}"]):
        assert page.goto(path + "&memory=default" * ("?" in path)).ok
        for size in (browsers.DESKTOP, browsers.PHONE):
            page.set_viewport_size(size)
            with suppress(Error):  # a busy Chromium may decline, and the pictures are only for a person to look at
                page.screenshot(path=tmp_path / f"{number}-{size['width']}.png")
            if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
                too_wide.append((path[:30], size["width"]))
    assert too_wide == []


@pytest.mark.parametrize(("keys", "next_unread"), [("jxjxa", 2), ("jxjjxa", 3), ("jxja", 1), ("jjxjxkr", 3)])
def test_after_a_decision_the_focus_skips_no_unread_card(page, agent, keys, next_unread):
    ids = plan_of(agent, 6)
    page.goto("/review")
    page.keyboard.type(keys)
    told(page, "change")
    expect(page.locator(".change:focus")).to_have_attribute("data-item", ids[next_unread])


def test_u_takes_back_a_rejection_and_returns_to_its_card(page, agent):
    ids = plan_of(agent, 3)
    page.goto("/review")
    for keys, words in [("jjr", "Rejected 1 change"), ("u", "Reopened 1 change"), ("a", "Approved 1 change")]:
        page.keyboard.type(keys)
        told(page, words)
    assert decisions(agent, ids) == ["waiting", "applied", "waiting"]


def test_choose_one_of_many_users_keep_them_through_a_cycle_and_erase_them(page, agent):
    for number in range(203):
        agent.remember(f"The user owns {number} hives.", f"user-{number:03}")
    page.goto("/memory")
    page.get_by_label("Memory", exact=True).first.fill("202")
    expect(page.locator("#memories option").first).to_have_attribute("value", "user-202")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    follow(page.get_by_role("link", name="user-202"))
    sections = page.get_by_label("Sections")
    follow(sections.get_by_role("link", name="Refine cycles"))
    page.goto("/cycles?earlier=1")  # as the links within that section do
    follow(sections.get_by_role("link", name="Memory"))
    expect(page.locator("a.entry")).to_contain_text("202 hives")

    follow(page.get_by_role("link", name="Erase this memory"))
    page.get_by_label("type its name").fill("user-20")
    expect(page.get_by_role("button", name="Erase for good")).to_be_disabled()
    page.keyboard.type("2\n")
    told(page, "Erased the whole memory")
    assert len(agent.memories()) == 202 and "user-202" not in agent.memories()
    assert "user-202" not in page.evaluate("JSON.stringify([localStorage, sessionStorage, location.href])")
