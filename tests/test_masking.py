"""Which results are failures, and what is left of their words."""

from dataclasses import replace

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from tool_runs import talk

from memtend.language.failures import cause_key
from memtend.language.masking import Masker
from memtend.language.tracing import read_calls
from memtend.records.messages import read_messages


def calls(messages):
    return read_calls([replace(m, index=n) for n, m in enumerate(read_messages(messages))], frozenset())


def call(result, arguments=None, said="Hello."):
    return calls(talk(said, ("act", arguments or {}, result)))[0]


@pytest.mark.parametrize(
    ("result", "error"),
    [
        ("Error: Non-pending order cannot be cancelled", "Non-pending order cannot be cancelled"),
        (
            '{"error": {"code": "card_declined", "message": "Card 4242 4242 declined"}}',
            "card_declined: Card <number> declined",
        ),
        ('{"ok": false, "error": "channel_not_found"}', "channel_not_found"),
        ("{'success': False, 'errors': [{'field': 'email', 'message': 'is invalid'}]}", "email: is invalid"),
        ('{"detail": [{"loc": ["body", "due_date"], "msg": "field required"}]}', "due_date: field required"),
        (
            '{"isError": true, "content": [{"type": "text", "text": "Repository is archived"}]}',
            "Repository is archived",
        ),
        ('{"status": 404, "title": "No such page"}', "No such page"),
        ('{"exit_code": 2, "stderr": "disk full"}', "disk full"),
        (
            "Traceback (most recent call last):\n  File \"/home/maria/a.py\"\nKeyError: 'currency'",
            "KeyError: 'currency'",
        ),
        ("ValueError('use YYYY-MM-DD, got 3/4/2020')", "ValueError: use YYYY-MM-DD, got <value>"),
        ("Error code: 429 - {'error': {'message': 'Rate limit reached for org-12'}}", "Rate limit reached for <id>"),
        ("<tool_use_error>File has not been read yet.</tool_use_error>", "File has not been read yet."),
        ("HTTP 503 Service Unavailable", "HTTP 503 Service Unavailable"),
        ("Order #W123 not found", "Order <id> not found"),
        ("Error: project acme-prod is read-only", "project <name> is read-only"),
        (
            "1 validation error for trip\nstart\n  Field required",
            "<number> validation error for trip: start: Field required",
        ),
        ("Error: OUT OF STOCK", "OUT OF STOCK"),
        ("Error: Sunny Patel is not at 12 sunset drive, springfield", "<name> is not at <address>, <name>"),
        ("Error: it belongs to maria garcia (maria@example.com)", "it belongs to <name> (<value>)"),
        ("Error: cannot ship to harbor view apartments", "cannot ship to <address>"),
        ("Error: Sunny is no member", "<name> is no member"),
        ("Error: user sunny_day is blocked", "user <name> is blocked"),
        ("Error: ask José Núñez or 张伟", "ask <value> or <value>"),
        ("Error: no file /home/bob/notes.txt", "no file <value>"),
    ],
)
def test_a_failure_keeps_its_cause_and_loses_its_values(result, error):
    assert (call(result).outcome, call(result).error) == ("failed", error)


@pytest.mark.parametrize(
    "result",
    [
        "",
        '{"error": null, "data": 1}',
        '{"errors": 3}',
        '{"payment_id": 1, "status": "failed", "reason": "expired"}',
        '{"ticket": "Error: printer jam"}',
        '{"ok": true, "error": "partial"}',
        "Error rate is 0.2%",
        "Error handling in Python is done with try",
        "No results found",
        "Failed: 0, passed: 12",
        "Invalid logins today: 4",
        "[" * 5000,
    ],
    ids=lambda result: result[:30],
)
def test_a_result_that_only_speaks_of_errors_worked(result):
    assert call(result).outcome == "ok"


@pytest.mark.parametrize(("is_error", "text", "outcome"), [(True, "quota spent", "failed"), (False, "Error: x", "ok")])
def test_the_hosts_verdict_is_believed(is_error, text, outcome):
    use = {"type": "tool_use", "id": "a", "name": "act", "input": {}}
    result = {"type": "tool_result", "tool_use_id": "a", "content": text, "is_error": is_error}
    assert calls([{"role": "assistant", "content": [use]}, {"role": "user", "content": [result]}])[0].outcome == outcome


def test_an_ordinary_word_is_masked_where_the_conversation_used_it_as_a_value():
    assert call("Error: no results for divorce", {"query": "divorce lawyer"}).error == "no results for <query>"
    assert call("Error: no room for pepper", said="My name is pepper").error == "no room for <name>"
    assert call("Error: pepper has left", {"guest": {"last_name": "Pepper"}}).error == "<last_name> has left"


def test_arguments_keep_only_their_structure():
    arguments = {"day": "2026-01-02", "split": {"alice": 3}, "to": [{"email": "a@b.c"}, {}], "paid": True, "Maria": 1}
    assert call("ok", arguments).arguments == {
        "day": "<YYYY-MM-DD>",
        "split": {"<key>": "<number>"},
        "to": [{"email": "<text>"}],
        "paid": "<boolean>",
        "<key>": "<number>",
    }


def test_results_find_their_calls_with_reused_or_absent_ids():
    def made(name, call_id):
        return {"id": call_id, "function": {"name": name, "arguments": "{broken"}}

    found = calls(
        [
            {"role": "assistant", "tool_calls": [made("lost", "x")]},
            {"role": "assistant", "tool_calls": [made("one", "x"), made("two", "y")]},
            {"role": "tool", "tool_call_id": "y", "content": "Error: late"},
            {"role": "tool", "tool_call_id": "x", "content": "fine"},
            {"role": "assistant", "function_call": {"name": "old", "arguments": ""}},
            {"role": "function", "name": "old", "content": "fine"},
        ]
    )
    assert {c.tool: c.outcome for c in found} == {"lost": "unanswered", "one": "ok", "two": "failed", "old": "ok"}


def test_causes_are_told_apart_by_their_words():
    assert cause_key("payment method <id> not found") == cause_key("Payment method not found. Try another.")
    assert cause_key("seat <id> not found") != cause_key("seat <id> not available")


@seed(4)
@settings(max_examples=200, deadline=None, database=None)
@given(
    st.lists(st.sampled_from([*" '\"`:=_-./@(<>\n", "user ", "not found ", "Error", "HTTP "]), max_size=6).map("".join),
    st.sampled_from(["Okonkwo", "okonkwo", "OKONKWO", "Okonkwo's", "4111111111111111", "ZX81Q", "Дмитрий"]),
    st.lists(st.sampled_from([*" '\"`:=_-./@)<>\n", " is invalid", "Error"]), max_size=6).map("".join),
)
def test_no_surroundings_let_an_unknown_word_through(before, secret, after):
    assert secret[:5].lower() not in Masker().text(before + secret + after).lower()
