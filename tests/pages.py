"""Everything that the review desk shows."""

import html
import re
from urllib.parse import unquote_plus

from fastapi.testclient import TestClient

from memtend.web.app import create_app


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
