"""Names from the journal, as a person would say them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from memtend.records.note import AGENT_MEMORY, ERASED_MEMORY

_WRITTEN = re.compile(r"([A-Za-z ]+ )([\d,]+)( in .*)", re.S)
_LABELS = {
    "merge_notes": "Merge duplicate",
    "supersede_note": "Replace outdated",
    "suppress_note": "Suppress",
    "archive_note": "Delete",
    "purge_note": "Purge for good",
    "decay_note": "Lower weight",
    "re_embed_notes": "Refresh vector",
    "re_embed_entities": "Refresh entity vector",
    "drop_vectors": "Drop vector",
    "tool_revisions": "Revise tool",
    "count_restatement": "Count a repeat",
    "retire_attribute": "Replace value",
    "set_attribute": "Set value",
    "offer_attribute": "Offer value",
    "reopen": "Reopen rejected change",
    "fix_secret": "Mask credential",
    "fix_duplicate": "Remove repeat",
    "fix_outdated": "Fix outdated line",
    "fix_finished_task": "Remove finished task",
    "fix_finished_log": "Archive finished log",
    "fix_passing_state": "Remove passing state",
    "fix_passed_plan": "Remove passed plan",
    "fix_dead_reference": "Fix dead reference",
    "fix_duplicate_entity": "Merge twin entities",
    "fix_index_overflow": "Move what is past the limit",
    "fix_wording": "Reword",
    "fix_junk": "Remove junk",
    "flag_note": "Flag",
    "flag_source_missing": "Flag missing source",
    "flag_source_sealed": "Flag sealed source",
    "asked_to_forget": "The user asked to have it forgotten",
    "dismiss_flag": "Flag closed as a false alarm",
    "resolve_flag": "Flag resolved",
    "close_flag": "Flag lapsed",
    "unwritten": "Not yet in its source",
    "unsupported": "Its source does not say this",
    "source_missing": "Its source is missing",
    "source_sealed": "Its source is sealed",
    "unanchored_date": "Its date cannot be placed",
    "secret": "It holds a credential",
    "stale_reference": "It may rest on an old value",
    "would_apply": "Would apply",
    "would_wait": "Would wait",
    "manual": "By hand",
    "schedule": "On schedule",
    "counter": "By a counter",
}
_COUNTED = {
    "uncheckable": "with no source to check",
    "confirmed": "confirmed by the source",
    "flagged_outside_the_cycle": "flagged since the cycle before",
}


def label(name: str) -> str:
    """A name that is not listed, such as that of a user's own operation, is only spaced out."""
    return _LABELS.get(name) or sentence(name.replace("_", " "))


def counted(name: str) -> str:
    """What a job has counted, to follow the number."""
    return _COUNTED.get(name) or name.replace("_", " ")


def reason(text: str) -> str:
    """A change's reason is a sentence, or for a flag the name of one."""
    return _LABELS.get(text) or sentence(text)


def sentence(text: str) -> str:
    """With a capital, unless it opens with something like a tool's name."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].rstrip(":,").replace("'", "").isalpha() else text


def added_up(remarks: Iterable[str]) -> list[str]:
    """Each once. "Retired 1 in a store", said of two decisions, becomes "Retired 2 in a store"."""
    totals: Counter[tuple[str, str]] = Counter()
    for remark in remarks:
        before, number, after = found.groups() if (found := _WRITTEN.fullmatch(remark)) else (remark, "0", "")
        totals[before, after] += int(number.replace(",", ""))
    return [f"{before}{total:,}{after}" if after else before for (before, after), total in totals.items()]


def lines(numbers: Sequence[int]) -> str:
    return f"line{'s' * (len(numbers) > 1)} {'–'.join(map(str, numbers))}"


def memory_name(memory_id: str) -> str:
    if memory_id.startswith(ERASED_MEMORY):
        return "an erased memory"
    return "the agent's own records" if memory_id == AGENT_MEMORY else f"memory {memory_id}"
