"""Credentials that their own form gives away, wherever they stand."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

# detect-secrets' rules for one token. Only their patterns are used: its verification would send a key to its issuer.
# Left out are those that take ordinary words or account ids for keys (Artifactory, Twilio) and those that need context.
_SCANNER = {
    "aws": "AWSKeyDetector",
    "azure_storage_key": "AzureStorageKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "jwt": "JwtTokenDetector",
    "mailchimp": "MailchimpDetector",
    "openai": "OpenAIDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "telegram_token": "TelegramBotTokenDetector",
}
_RUN = re.compile(r"[!-~]{16,4096}")  # bounded, because some of the scanner's patterns backtrack
_REST = re.compile(r"[\w+/=-]*(?:\.[\w+/=-]{8,})*", re.A)
# Issuers that the scanner does not know, and the habit of naming a key in its own prefix, as in acme_sk_….
_PREFIXED = re.compile(
    r"(?<![\w-])(?:(?:[a-z]{2,12}[_-])?(?:sk|rk|pat|key|apikey|secret|token)[_-]"
    r"|(?:gh[pousr]|hf|gsk|npm|r8|whsec|sbp|shpat|dop_v1|lin_api|ntn|memtend|lsv2_pt)_"
    r"|(?:xai|pplx|tvly|nvapi|m0|xapp|xox[a-z]|glpat|GOCSPX)-|AIza|ya29\.)(?P<body>[\w-]{12,})",
    re.A,
)
_LONG_WORD = re.compile(r"[\w-]{12}", re.A)
_WEBHOOK = re.compile(r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{30,})")
# A link that lets whoever holds it in.
_ONE_TIME_LINK = re.compile(
    r"/(?:[a-z]{1,12}[_-])?(?:claim|reset|invit|verif|confirm|activat|magic|recover)[a-z_-]{0,12}/([\w-]{16,})", re.A
)
_IN_URL = re.compile(r"://[^\s:/@]{0,200}:([^\s/]{1,200})@(?=[\w\[])")
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n|(?:Proc-Type|DEK-Info|Version): \S+)*+"
    r"([A-Za-z0-9+/=]{16,}(?:(?:[\s>]|\\n)+(?:[A-Za-z0-9+/=]{16,}|[A-Za-z0-9+/=]+(?=(?:\s|\\n)*-----END)))*)"
)
_CARD = re.compile(r"[2-6](?<![\w.-].)\d{3}(?:([ -]?)\d{4}\1\d{4}\1\d{4}|([ -]?)\d{6}\2\d{5})(?![\w-]|\.\d)")
_OF_A_CARD = re.compile(r"\b(?:card|visa|mastercard|amex)\b", re.I)


def by_shape(text: str) -> Iterator[tuple[int, int, str]]:
    for run in _RUN.finditer(text):
        if not any(map(looks_random, re.findall(r"[A-Za-z0-9]{8,}", run[0]))):
            continue  # the usual case, which spares importing the scanner
        for kind, pattern in _scanner():
            for found in pattern.finditer(text, *run.span()):
                rest = _REST.match(text, found.end())  # some patterns stop before the token does
                if rest and not (text[found.start() - 1 : found.start()].isalnum() and "Telegram" not in kind):
                    yield found.start(), rest.end(), kind
    for found in _PREFIXED.finditer(text) if _LONG_WORD.search(text) else ():
        if _has_random(found["body"]):
            yield *found.span(), "API key"
    for kind, pattern in (("password in a URL", _IN_URL), ("private key", _PRIVATE_KEY), ("webhook", _WEBHOOK)):
        yield from ((*found.span(1), kind) for found in pattern.finditer(text))
    yield from ((*found.span(1), "one-time link") for found in _ONE_TIME_LINK.finditer(text) if _has_random(found[1]))
    for found in _CARD.finditer(text):
        if _passes_luhn(found[0]) and _OF_A_CARD.search(text, max(0, found.start() - 60), found.end() + 30):
            yield *found.span(), "card number"


def looks_random(token: str) -> bool:
    """Whether it is unlike words, however they are joined: in words, long runs of one case make up the most."""
    marks = re.sub(r"[^A-Za-z0-9]", "", token)
    if len(set(marks)) < 4 or marks.isdigit():
        return False
    if re.search(r"\d[A-Za-z]+\d|\d{6}|abcdef|ABCDEF", token) and not re.search(r"[_.-]", token):
        return True
    if marks.isupper() and len(token) >= 20 and token.isalnum():
        return True
    in_words = sum(
        map(len, re.findall(r"[A-Z]?[a-z]{3,}|(?<![A-Za-z0-9])(?:[A-Z]{2,}|[a-z]+|\d+)(?![A-Za-z0-9])", token))
    )
    return in_words < 0.7 * len(marks)


def _has_random(token: str) -> bool:
    return any(len(part) >= 10 and looks_random(part) for part in re.split("[_-]", token))


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


@cache
def _scanner() -> list[tuple[str, re.Pattern[str]]]:
    plugins = [getattr(import_module(f"detect_secrets.plugins.{module}"), name)() for module, name in _SCANNER.items()]
    return [(plugin.secret_type, pattern) for plugin in plugins for pattern in plugin.denylist]
