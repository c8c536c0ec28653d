"""LoCoMo through `record` alone: the share of a question's evidence turns that its ten hits come from."""

import json
import re
import tempfile
from pathlib import Path
from statistics import mean

from common import agent_with, embedder, parser, print_rows
from locomo import UNANSWERABLE, evidence_recall, sessions, turns
from verify import messages

from memtend import MemAgent


def recorded(sample, path, **options):
    last_day = max(at for _, at in sessions(sample))
    agent = MemAgent("benchmark", path, clock=lambda: last_day, embedder=embedder(), refine_cycle=True, **options)
    for name, at in sessions(sample):
        agent.record(name, messages(sample["conversation"][name], at))
        agent.flush()
    return agent


def shares(agent, sample):
    """A hit counts for the one message that it was made from. A summary or an entity counts for none."""
    for question in sample["qa"]:
        evidence = set(re.findall(r"D\d+:\d+", " ".join(question["evidence"])))
        if evidence and question["category"] != UNANSWERABLE:
            cited = (source for hit in agent.recall(question["question"], k=10) for source in hit.note.sources[:1])
            found = {sample["conversation"][s.conversation_id][s.message]["dia_id"] for s in cited if s.quote}
            yield len(evidence & found) / len(evidence)


def main():
    options = parser(__doc__)
    options.add_argument("--only", type=int, nargs="+", help="the conversations' places in the file, from 0")
    options = options.parse_args()
    samples = json.loads((options.data / "locomo/first5.json").read_text(encoding="utf-8"))
    rows = []
    for sample in (samples[place] for place in options.only or range(len(samples))):
        with tempfile.TemporaryDirectory() as folder, recorded(sample, Path(folder, "memory.db")) as agent:
            found = list(shares(agent, sample))
        with agent_with(turns(sample), max(at for _, at in sessions(sample))) as agent:
            rows.append((sample["sample_id"], str(len(found)), f"{mean(found):.3f}", evidence_recall(agent, [sample])))
    print_rows(("Conversation", "Questions", "`record`", "Every turn a note"), rows)


if __name__ == "__main__":
    main()
