"""The Chromium on PATH, and a signed-in page of the review desk."""

import os
import shutil
from contextlib import contextmanager

import pytest
import servers
from playwright.sync_api import expect, sync_playwright

from memtend.web.app import create_app

TOKEN = "the-printed-token"
DESKTOP, PHONE = {"width": 1280, "height": 860}, {"width": 375, "height": 760}
PAGES = """/cycles /review /review/files /review/flags /review/history /memory /memory/entities /memory/conversations
/memory/skills /memory/tools /memory/persona /health""".split()
_QUIET = """--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update
--disable-sync""".split()
_PATIENCE_MS = 120_000
# A toast leaves after some seconds, which a slow machine may need to look at it. Nothing else has so long a timer.
_KEEP_TOASTS = """{
    const later = setTimeout;
    window.setTimeout = (action, ms, ...rest) => (ms > 5000 ? 0 : later(action, ms, ...rest));
}"""


@contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on PATH")
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=_QUIET) as browser:
        yield browser


@contextmanager
def desk_page(browser, agent, reviewer="ana"):
    """Fails if a script breaks, the content policy is broken, or anything is asked of another host."""
    with (
        servers.in_thread(create_app(agent, TOKEN, reviewer)) as address,
        browser.new_context(base_url=address, viewport=DESKTOP) as context,
    ):
        page, faults = context.new_page(), []
        page.set_default_timeout(_PATIENCE_MS)
        page.add_init_script(_KEEP_TOASTS)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        page.goto(f"/?token={TOKEN}")
        yield page
    assert not faults, faults
