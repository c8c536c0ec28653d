"""Whether a tool's result is a failure, and the words that say why."""

import ast
import json
import re
from collections.abc import Mapping
from typing import Any

from memtend.language.masking import PLACEHOLDER
from memtend.language.personal import parts
from memtend.language.sentences import sentence_texts
from memtend.language.terms import stem

_MAX_CAUSE = 200
_MAX_LITERAL = 20_000
_SHORT = 200
_EXCEPTION = r"(?:\w+\.)*\w*(?:Error|Exception|Timeout|Denied|NotFound|Exceeded)"
_LABELLED = re.compile(
    rf"""\W{{0,3}}(?:(?:[A-Za-z]+\ ){{0,2}}(?i:error|err|exception|fatal|failure|failed)\s*(?:[:\]!(]|-\ |$)
    (?!\s*(?i:none|0)\b)
    |(?i:error)\ (?:(?:code:?\ )?\d+|(?:\w+ing|in|from)\b[^:\n]{{0,80}}:|while\b|occurred)
    |[1-9]\d*\ validation\ errors?\ for|ERROR\b|{_EXCEPTION}\s*(?:[:(]|$)
    |Traceback\ \(most|(?i:an?\ (?:\w+\ )?(?:error|exception)\ (?:has\ )?(?:occurred|was\ raised))
    |(?i:HTTP(?:/[\d.]+)?|status(?:\ code)?:?)\ [45]\d\d\b|(?i:exit\ (?:code|status)):?\ [1-9]|❌
    |[45]\d\d:?\ (?:Bad|Unauth|Forbidden|Not\ |Conflict|Unproc|Too\ |Internal|Service|Gateway|Client|Server))""",
    re.VERBOSE,
)
# With no label, only a short line that does nothing but refuse counts.
_REFUSAL = re.compile(
    r"""^(?:sorry,?\ )?(?:failed\ to|unable\ to|could\ ?n[o']t|can\ ?not|can't|invalid|missing\ required|insufficient
    |unauthori[sz]ed|forbidden|unknown\ tool|no\ such|timeout\ (?:after|while)|error\ (?!handling)\w+ing)\b(?!.*:\ \d+$)
    |^(?=[A-Z_]+$)\w*(?:INVALID|INSUFFICIENT|NOT_FOUND|DENIED|EXCEEDED|FAILED|ERROR)
    |^(?:\S+\ ){0,5}(?:not\ found|does\ not\ exist|timed\ out|(?:permission|access)\ denied|limit\ exceeded
    |failed\ with|connection\ refused|no\ such\ file)\b""",
    re.VERBOSE | re.IGNORECASE,
)
_LABEL = re.compile(
    r"^\W{0,3}(?:(?:tool )?(?:error|err|exception|fatal|failure|failed)(?: (?:executing|calling) tool \S+?)?"
    r"\s*(?:[:\]!]|- )\s*)+",
    re.IGNORECASE,
)
_ERROR_KEYS = ("error", "errors", "err", "exception", "errormessage", "errormsg", "errorcode", "errortype")
_CODE_KEYS = ("code", "errorcode", "type", "errortype", "statuscode")
_MESSAGE_KEYS = ("message", "msg", "errormessage", "errormsg", "errordescription", "detail", "reason", "stderr")
_WRAPPERS = ("result", "output", "message", "detail", "response")
_OTHER_KEYS = ("error", "errors", "err", "exception", "title", "content", "text", "description", "body", *_WRAPPERS)


def structure(text: str) -> Any:
    """The JSON or Python literal that `text` holds, or else the text."""
    if text.lstrip()[:1] not in ("{", "[", '"'):
        return text
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        try:
            return ast.literal_eval(text.strip()) if len(text) <= _MAX_LITERAL else text
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return text


def failure(result: Any, is_error: bool | None = None) -> str | None:
    """The unmasked words of the failure, perhaps none; None if the call worked. The host's `is_error` is believed."""
    if is_error is False or not (is_error or _failed(result)):
        return None
    return _explanation(result)


def shorten(masked: str) -> str:
    return masked if len(masked) <= _MAX_CAUSE else masked[:_MAX_CAUSE].rsplit(" ", 1)[0] + " …"


def cause_key(masked: str) -> str:
    """Equal for two errors that differ only in their values, or after their first sentence."""
    sentences = [parts(PLACEHOLDER.sub(" ", sentence)) for sentence in sentence_texts(masked)]
    told = sentences[0] if len(sentences[0]) >= 3 else [word for sentence in sentences for word in sentence]
    return " ".join(stem(word) for word in told if word not in ("a", "an", "the", "is", "are", "was", "and", "or"))


def hides(masked: str, other: str) -> bool:
    """Whether `masked` is `other` with a few more words masked, because one conversation used them as values."""
    pieces, length = PLACEHOLDER.split(masked), len(cause_key(masked).split())
    if not 1 < len(pieces) <= 5 or not 3 <= length < len(cause_key(other).split()):
        return False
    return bool(re.fullmatch(r"\S+(?: \S+){0,2}".join(map(re.escape, pieces)), other))


def _fields(result: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(key).lower().replace("_", ""): value for key, value in result.items()}


def _failed(result: Any) -> bool:
    if isinstance(result, str):
        text = result.strip()
        one_line = len(text) <= _SHORT and "\n" not in text
        return bool(text.startswith("<tool_use_error>") or _LABELLED.match(text) or (one_line and _REFUSAL.match(text)))
    if isinstance(result, list):
        first = result[0] if result and isinstance(result[0], Mapping) else {}
        return first.keys() >= {"loc", "msg"} or (len(result) == 1 and "error" in first and _failed(first))
    if not isinstance(result, Mapping):
        return False
    fields = _fields(result)
    verdicts = [fields[key] for key in ("ok", "success", "succeeded") if isinstance(fields.get(key), bool)]
    if verdicts or fields.get("iserror") is True:
        return not any(verdicts)
    status = str(fields.get("status", "")).lower()
    explained = any(fields.get(key) for key in _MESSAGE_KEYS)
    # A record that a tool looked up may itself tell of a failure. It has an id, and a refusal has none.
    record = any(key.endswith("id") and key not in ("requestid", "traceid") for key in fields)
    codes = [str(fields.get(key)) for key in ("status", "statuscode", "httpstatus", *(["code"] if explained else []))]
    return (
        any(_says_something(fields.get(key)) for key in _ERROR_KEYS)
        or status == "error"
        or (status in ("fail", "failed", "failure") and explained and not record)
        or any(re.fullmatch(r"[45]\d\d", code) for code in codes)
        or (not record and any(fields.get(key) not in (None, 0, "0") for key in ("exitcode", "returncode")))
        or (len(fields) == 1 and any(_failed(fields[key]) for key in _WRAPPERS if key in fields))
    )


def _says_something(value: Any) -> bool:
    """`"errors": 3` is a count that was asked for, and `"error": null` is no error."""
    if isinstance(value, str):
        return value.strip().lower() not in ("", "0", "none", "null", "false", "ok")
    return value is True or (isinstance(value, Mapping | list) and bool(value))


def _explanation(result: Any, depth: int = 0) -> str:
    if depth > 5:
        return ""
    if isinstance(result, list):
        return _explanation(result[0], depth + 1) if result else ""
    if not isinstance(result, Mapping):
        return _line(result, depth) if isinstance(result, str) else ""
    fields = _fields(result)
    code = next((str(fields[key]) for key in _CODE_KEYS if fields.get(key) not in (None, "", "error", "text")), "")
    found = (_explanation(fields[key], depth + 1) for key in (*_MESSAGE_KEYS, *_OTHER_KEYS) if key in fields)
    told = list(dict.fromkeys(filter(None, found)))
    if not code and len(told) > 1 and isinstance(fields.get("error"), str) and " " not in fields["error"]:
        code = fields["error"]
    if not told and not code and depth:  # {"errors": {"date": ["is required"]}}
        return next((f"{key}: {_explanation(value, depth + 1)}" for key, value in result.items()), "")
    place = fields.get("loc") or fields.get("field") or fields.get("param")
    field = str(place[-1] if isinstance(place, list) else place or "")
    return ": ".join(dict.fromkeys(filter(None, [code, field, *told[:1]])))


def _line(text: str, depth: int) -> str:
    """The one line of an error text that names the cause."""
    text = re.sub(r"</?(?:tool_use_)?error>", "", text[-_MAX_LITERAL:] if "Traceback" in text else text[:_MAX_LITERAL])
    start = text.find("{")
    if (
        start >= 0
        and isinstance(inner := structure(text[start:]), Mapping)
        and (told := _explanation(inner, depth + 1))
    ):
        return told
    lines = [line for line in (_LABEL.sub("", line.strip()) for line in text.splitlines()) if line]
    if "Traceback (most" in text:
        lines = [line for line in reversed(lines) if re.match(r"[\w.]+(?::|$)", line)] or lines
    elif len(lines) > 1 and re.match(r"exit (?:code|status)", lines[0], re.IGNORECASE):
        lines = [line for line in lines[1:] if _failed(line)] or lines[1:]
    elif len(lines) > 1 and re.search(r"validation errors? for|:$", lines[0]):
        lines = [f"{lines[0].rstrip(':')}: {': '.join(lines[1:3]).split(' [type=')[0]}"]
    line = re.sub(r"^(?:\w+\.)+(?=[A-Z]\w+(?:[:(]|$))", "", lines[0]) if lines else ""  # an exception's module
    return re.sub(r"""^(\w+)\((["'])(.*)\2\)$""", r"\1: \3", line)  # an exception's repr
