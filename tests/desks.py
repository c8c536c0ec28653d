"""Using the review desk over HTTP, by the buttons that its pages hold."""

import html
import json
import re
from contextlib import contextmanager

import httpx2
import servers
from pages import sign_in, signed_in


def words(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


class Desk:
    def __init__(self, client):
        self.client = client

    def read(self, path):
        """The words of the page's main part."""
        response = self.client.get(path)
        assert response.status_code == 200
        return words(re.search("<main>(.*)</main>", response.text, re.S)[1])

    def cards(self, path):
        return list(map(words, re.findall("<article.*?</article>", self.client.get(path).text, re.S)))

    def press(self, path, label, by="ana"):
        """The first such button on the page. Gives the words of the answer."""
        buttons = re.findall("<button([^>]*hx-post[^>]*)>(.*?)</button>", self.client.get(path).text, re.S)
        button = next(attributes for attributes, text in buttons if words(text) == label)
        values = json.loads(found[1]) if (found := re.search("hx-vals='(.*?)'", button)) else {}
        response = self.client.post(re.search('hx-post="(.*?)"', button)[1], data=values | {"by": by})
        return words(response.text)


@contextmanager
def desk_of(agent):
    with signed_in(agent) as client:
        yield Desk(client)


@contextmanager
def desk_at(link):
    """That of a process, by the link that it printed."""
    with httpx2.Client(base_url=link.partition("/?")[0], **servers.CLIENT) as client:
        yield Desk(sign_in(client, link))
