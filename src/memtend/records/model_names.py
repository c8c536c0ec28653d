"""How a language model is named in a setting."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from memtend.errors import InputError

KEY_VARIABLE = "MEMTEND_MODEL_API_KEY"
FORMS = "such as 'openai:MODEL', 'anthropic:MODEL' or 'llama3.2@http://localhost:11434/v1'"
_SERVER = re.compile(r"(?:(?P<model>\S+?)@)?(?P<url>https?://\S+)", re.IGNORECASE)


class Server(NamedTuple):
    model: str
    url: str


def check_model_name(name: str) -> str:
    name = name.strip()
    with_provider = "://" not in name and re.fullmatch(r"[\w/-]+:(?!\d+(?:/|$))[^\s/]\S*", name)
    if not (server_of(name) or with_provider or name == "test"):
        raise InputError(f"a model needs a provider or a server's URL, {FORMS}")
    return name


def server_of(name: object) -> Server | None:
    """The OpenAI-compatible server named by `MODEL@URL`, or by the URL alone if it serves one model."""
    if not isinstance(name, str) or not (found := _SERVER.fullmatch(name.strip())):
        return None
    try:
        url = urlsplit(found["url"])
        usable = url.hostname and url.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise InputError("the model's URL needs a host and a valid port, as in http://localhost:11434/v1")
    if url.username or url.password or url.query or url.fragment:
        raise InputError(f"the model's URL must end with its path and hold no key: put a key in {KEY_VARIABLE}")
    path = url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    return Server(found["model"] or "default", url._replace(path=path).geturl())
