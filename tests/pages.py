"""The review desk over HTTP: a signed-in client, readings of its pages, and everything that it shows."""

import html
import json
import re
from contextlib import contextmanager
from urllib.parse import unquote_plus

from fastapi.testclient import TestClient

from memtend.web.app import create_app


def sign_in(client, link):
    page = client.get(link, follow_redirects=True).text
    client.headers["X-Page-Key"] = re.search('name="page-key" content="(.*?)"', page)[1]
    return client


@contextmanager
def signed_in(agent):
    with TestClient(create_app(agent, "open"), base_url="http://127.0.0.1:8765") as client:
        yield sign_in(client, "/?token=open")


def words(response):
    """What a person reads, without the sidebar."""
    main = response.text.partition("<main>")[2].partition("</main>")[0] or response.text
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", re.sub("</?(?:mark|b|bdi)\\b[^>]*>", "", main))).split())


def links(response):
    return [html.unescape(address) for address in re.findall(r'<a [^>]*href="(.*?)"', response.text)]


def click(client, response, text, number=0):
    """Press one of the page's buttons, as ana."""
    buttons = re.findall(r"""<button[^>]*hx-post="([^"]*)" hx-vals='([^']*)'[^>]*>([^<]*)<""", response.text)
    address, values, _ = [button for button in buttons if button[2] == text][number]
    return client.post(address, data=json.loads(values) | {"by": "ana"})


def every_page(agent):
    """The text of each page that links lead to, by address. A word that tags split is joined again."""
    pages, queue = {}, ["/?token=open"]
    with TestClient(create_app(agent, "open"), base_url="http://127.0.0.1:8765") as client:
        while queue:
            if (address := queue.pop()) not in pages:
                response = client.get(address)
                assert response.status_code in (200, 404), address
                pages[address] = unquote_plus(html.unescape(response.text + re.sub("<[^>]*>", "", response.text)))
                links = map(html.unescape, re.findall(r'(?:href|hx-get)="(/(?!static)[^"#]*)', response.text))
                queue += links
    return pages
