"""Stated facts and corrections on Memora, through `record` and `recall`, with no background model.

The counters are off, so the first rows show capture alone. One cycle runs before the last row is taken.
"""

import json
import re
import tempfile
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

from common import NOW, embedder, parser, share

from memtend import MemAgent
from memtend.language.terms import terms

# The rules and the training text were written while reading these conversations alone.
SEEN = ("academic_researcher", "business_executive", "weekly_content_writer")
SAYS_IT_ENDED = re.compile(r"\b(?:no longer likes|dislikes?|disliked|used to|any ?more|not|never)\b|n't", re.I)
ROWS = {
    "yield": ("Preference and goal conversations that yield a fact holding the item", "≥ 90%"),
    "quiet": ("No-memory conversations that yield any fact", "≤ 5%"),
    "ended": ("Updates and deletions after which recall no longer gives the old liking", "≥ 70%"),
    "ended_known": ("The same, only where recall gave the old liking before", "-"),
    "ended_first": ("Updates and deletions after which the first hit on the item is not the old liking", "-"),
    "kept": ("Likings never taken back that recall still gives after a cycle", "-"),
}


def holds(text, item):
    """Every word of the item, in any form: "symphonies" holds "symphony", and "7,500" holds 7500."""
    return set(terms(str(item))) <= set(terms(re.sub(r"(?<=\d),(?=\d)", "", text)))


def gives_liking(agent, item, first=None):
    """`first` limits how many of the hits that name the item are read."""
    texts = [hit.text for hit in agent.recall(f"Does the user like {item}?") if holds(hit.text, item)]
    return [text for text in texts[:first] if not SAYS_IT_ENDED.search(text)]


def ended_liking(session):
    details = session["operation_details"]
    if session["session_type"] != "preference" or session["operation"] == "add":
        return None
    before = details.get("old_preference", details.get("preference"))
    if before != "like":
        return None
    return details.get("old_item", details["item"])


def messages(session):
    start = datetime.fromisoformat(session["date"]).replace(tzinfo=UTC) + timedelta(minutes=session["session_id"])
    for turn in session["conversation"]:
        role = "user" if turn["speaker"] == "user_agent" else "assistant"
        yield {"role": role, "content": turn["message"], "at": start + timedelta(seconds=turn["turn"])}


def measure(path, results, show, skipped):
    with (
        tempfile.TemporaryDirectory() as folder,
        MemAgent(
            "benchmark", Path(folder, "memory.db"), clock=lambda: NOW, embedder=embedder(), refine_cycle=True
        ) as agent,
    ):
        liked = set()
        for session in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            if session["session_type"] in skipped:
                continue
            name, details, old = str(session["session_id"]), session["operation_details"], ended_liking(session)
            known = old and gives_liking(agent, old)
            agent.record(name, list(messages(session)))
            agent.flush()
            if session["session_type"] == "activity":
                continue
            facts = [note.text for note in agent.notes() if note.sources[0].conversation_id == name]
            if session["session_type"] == "no_memory":
                found = {"quiet": (bool(facts), not facts, facts)}
            else:
                has_it = any(holds(fact, details["item"]) for fact in facts)
                found = {"yield": (has_it, has_it, [details["item"], *facts])}
                liked -= {details["item"], old}
                if details.get("preference") == "like" and gives_liking(agent, details["item"]):
                    liked |= {details["item"]} - {old}
            if old:
                stale = gives_liking(agent, old)
                found |= dict.fromkeys(
                    ["ended", "ended_known"][: 1 + bool(known)], (not stale, not stale, stale + facts)
                )
                leads = gives_liking(agent, old, first=1)
                found["ended_first"] = (not leads, not leads, leads + facts)
            for row, (counted, right, texts) in found.items():
                results[row].append(counted)
                if show and not right:
                    print(f"{row} {path.name} {name}: {texts}")
        agent.refine()
        results["kept"] += [bool(gives_liking(agent, item)) for item in liked]


def main():
    options = parser(__doc__)
    options.add_argument("--files", default="*", help="a pattern, such as weekly_c*")
    options.add_argument("--skip", nargs="+", default=(), help="kinds of conversation to leave out, such as activity")
    options = options.parse_args()
    seen, unseen = defaultdict(list), defaultdict(list)
    for path in sorted(options.data.glob(f"memora/{options.files}.sessions.jsonl")):
        is_seen = any(persona in path.name for persona in SEEN)
        measure(path, seen if is_seen else unseen, options.show and is_seen, options.skip)
    print("\n| Memora | Target | All | Seen | Unseen |\n|---|---|---|---|---|")
    for row, (title, target) in ROWS.items():
        print(f"| {title} | {target} | {share(seen[row] + unseen[row])} | {share(seen[row])} | {share(unseen[row])} |")


if __name__ == "__main__":
    main()
