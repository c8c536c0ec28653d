"""In Chromium: an open page notices other processes' cycles, and Health's table fits a phone."""

import browsers
import pytest
from playwright.sync_api import expect


@pytest.fixture
def worker_finds_a_copy(make_agent, clock):
    worker = make_agent(memory_consolidation={"auto_apply": False})
    worker.schedule_refine_cycle(interval_hours=1)

    def cycle(text):
        for _ in range(2):
            worker.remember(text)
        clock.advance(hours=2)
        assert worker.refine_due().waiting == 1

    return cycle


def test_the_cycles_page_shows_the_workers_cycle_by_itself(page, worker_finds_a_copy):
    expect(page.get_by_text("No cycle has run yet")).to_be_visible()
    worker_finds_a_copy("Mia keeps bees.")
    expect(page.locator("#all-cycles")).to_contain_text("On schedule")
    expect(page.locator(".change")).to_contain_text("Mia keeps bees.")
    expect(page.locator(".side .badge")).to_have_text("1")


def test_a_list_that_is_under_review_changes_only_when_asked(page, worker_finds_a_copy):
    page.goto("/review")
    worker_finds_a_copy("Mia keeps bees.")
    expect(page.locator(".change")).to_have_count(1)
    page.get_by_label("Select this change").check()
    worker_finds_a_copy("Teo plays the oboe.")
    show = page.get_by_role("button", name="Show what is new")
    expect(show).to_be_visible()
    assert page.locator(".change").count() == 1
    show.click()
    expect(page.locator(".change")).to_have_count(2)
    expect(page.locator(".change", has_text="bees").get_by_label("Select this change")).to_be_checked()
    expect(show).to_be_hidden()


def test_a_page_says_when_the_desk_does_not_answer(page):
    notice = page.get_by_text("this page may be out of date")
    page.context.set_offline(True)
    expect(notice).to_be_visible()
    page.context.set_offline(False)
    expect(notice).to_be_hidden()


def test_healths_figures_need_no_sideways_scrolling_on_a_phone(page, agent):
    agent.remember("Mia keeps bees.")
    agent.refine()
    page.set_viewport_size(browsers.PHONE)
    page.goto("/health")
    page.get_by_text("The figures, cycle by cycle").click()
    assert page.locator("details .scroll").evaluate("box => box.scrollWidth <= box.clientWidth")
    names = page.locator("td.number").evaluate_all("cells => cells.map(c => getComputedStyle(c, '::before').content)")
    assert names == [f'"{name}"' for name in page.locator("th.number").all_text_contents()]
