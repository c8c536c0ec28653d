"""A model that has only the skill's text and the command line tends four real memories.

`prepare` lays out copies with no labels, a task, and a `memtend` command that keeps what is proposed. After the model's
run, `score` counts memtend's findings and the model's against the labels, and lists them for reading. `replay` hands
the kept proposals to fresh copies, in another folder, and scores that.
"""

import json
import random
import re
import shlex
import shutil
import sys
import time
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

from agent_memory import NOW, SAME_KIND, Tally, contents, lay_out, overlap, show
from common import parser, share

import memtend
from memtend import MemAgent
from memtend.tending import Finding

MEMORIES = ("bank-project-mcp", "bank-scholar", "claude-actorforth", "claude-stockerly")
SKILL = Path(__file__).parent.parent / "plugins/claude-code/skills/tend-memory/SKILL.md"
TASK = """Tend these memories, one after the other, as SKILL.md in this folder says. Today is {today}.
Use {folder}/memtend as the `memtend` command, from inside each memory's folder and with `--repo repository`.
The repository's files are all there, but empty. Read nothing outside {folder}.

"""


def source_in(home: Path) -> Path:
    copy = home / "memory"
    return next((path for path in (*copy.glob("*.json*"), copy / ".serena/memories") if path.exists()), copy)


def agent_in(home: Path) -> MemAgent:
    return MemAgent("default", home / "memtend.db", clock=lambda: NOW)


def findings_in(home: Path) -> list[Finding]:
    with agent_in(home) as agent:
        report = agent.tend(source_in(home), repo=home / "repository")
    assert not (report.errors or report.remaining), report.warnings
    return report.findings


def placed(home: Path, finding: Finding) -> dict:
    path, first, last = re.match(r"(.+?):(\d+)(?:-(\d+))?", finding.place).groups()
    prefix = ".serena/memories/" * (source_in(home).name == "memories")
    lines = {"path": prefix + path, "line": int(first), "end_line": int(last or first)}
    return {"memory": home.name, "kind": SAME_KIND.get(finding.kind, finding.kind), "action": finding.action, **lines}


def prepare(data: Path, folder: Path, names: list[str]) -> None:
    folder.mkdir(parents=True)
    task = TASK.format(folder=folder, today=f"{NOW:%Y-%m-%d}")
    for name in names:
        home = folder / name
        lay_out(data / name, home / "repository")
        own = [placed(home, finding) for finding in findings_in(home)]
        (home / ".own-findings.json").write_text(json.dumps(own))
        task += f"- In {home}, SOURCE is {source_in(home).relative_to(home)}\n"
    (folder / "TASK.md").write_text(task)
    shutil.copyfile(SKILL, folder / "SKILL.md")
    package = shlex.quote(str(Path(memtend.__file__).parent.parent))
    command = shlex.join([sys.executable, str(Path(__file__).resolve()), "--as-memtend"])
    (folder / "memtend").write_text(f'#!/bin/sh\nPYTHONPATH={package} exec {command} "$@"\n')
    (folder / "memtend").chmod(0o755)
    print(task)


def as_memtend(arguments: list[str]) -> int:
    """The real command, on the benchmark's date. It keeps each list of proposals, and the fate of each."""
    from memtend.cli import run

    propose, start = MemAgent.propose, MemAgent.__init__

    def keeping(agent, proposals, by, *more, **options):
        receipt = propose(agent, proposals, by, *more, **options)
        kept = {"by": by, "dry_run": options["dry_run"], "proposals": proposals, **receipt.to_dict(), "diff": ""}
        Path("submitted").mkdir(exist_ok=True)
        Path(f"submitted/{time.time_ns()}.json").write_text(json.dumps(kept, indent=1))
        return receipt

    MemAgent.propose = keeping
    MemAgent.__init__ = lambda agent, *given, **options: start(agent, *given, **options | {"clock": lambda: NOW})
    return run(arguments)


def homes_in(folder: Path) -> list[Path]:
    return sorted(path.parent for path in folder.glob("*/.own-findings.json"))


def submissions(home: Path) -> list[dict]:
    return [json.loads(path.read_text()) for path in sorted(home.glob("submitted/*.json"))]


def replay(data: Path, folder: Path, earlier: Path) -> None:
    names = sorted(path.parent.name for path in earlier.glob("*/submitted"))
    prepare(data, folder, names)
    for home in homes_in(folder):
        shutil.copytree(earlier / home.name / "submitted", home / "submitted")
        with agent_in(home) as agent:
            for kept in (kept for kept in submissions(home) if not kept["dry_run"]):
                receipt = agent.propose(kept["proposals"], kept["by"], source_in(home), repo=home / "repository")
                print(home.name, dict(Counter(verdict.fate for verdict in receipt.verdicts)))


def count(tally: Tally, findings: list[dict], memory: Path) -> None:
    labels = [json.loads(line) for line in (memory / "labels.jsonl").read_text("utf-8").splitlines()]
    for one, others in [(label, findings) for label in labels] + [(finding, labels) for finding in findings]:
        one["met"] = [other for other in others if overlap(one, other)]
    tally.labels += [label | {"memory": memory.name, "baseline": False} for label in labels]
    tally.findings += findings


def score(data: Path, folder: Path) -> None:
    alone, together, fates = Tally(), Tally(), Counter()
    for home in homes_in(folder):
        before = json.loads((home / ".own-findings.json").read_text())
        count(alone, [one | {"finding": SimpleNamespace(**one)} for one in before], data / home.name)
        count(together, [placed(home, one) | {"finding": one} for one in findings_in(home)], data / home.name)
        fates.update(one["fate"] for kept in submissions(home) if not kept["dry_run"] for one in kept["verdicts"])
        original, now = (
            {path.relative_to(root): content for path, content in contents(root).items()}
            for root in (data / home.name / "memory", home / "memory")
        )
        if original != now:
            print(f"WARNING: the files of {home.name} were changed, so the labels' lines no longer fit")
    for title, tally in (("memtend alone", alone), ("With the model", together)):
        show(title, tally)
    proposed = [one for one in together.findings if one["finding"].proposed_by]
    on_a_label = share(any(label["kind"] != "keep" for label in one["met"]) for one in proposed)
    sure = [one for one in together.findings if one["action"] == "certain"]
    print(f"\nProposals when they were submitted: {dict(fates)}")
    print(f"The model's findings: {len(proposed)} of {len(together.findings)}; on a label: {on_a_label}")
    print(f"Need no person: {len(sure)}, of which the model's: {sum(one in proposed for one in sure)}")
    shuffled = random.Random(0).sample(together.findings, len(together.findings))
    (folder / "no-person.md").write_text("".join(described(folder, *pair) for pair in enumerate(sure, 1)))
    (folder / "findings.md").write_text("".join(described(folder, *pair) for pair in enumerate(shuffled, 1)))
    missed = (one for one in together.labels if not one["met"] and one["kind"] != "keep")
    lines = (f"- {one['memory']} {one['path']}:{one['line']} {one['kind']}: {one['why']}\n" for one in missed)
    (folder / "missed.md").write_text("".join(lines))
    print(f"To read, in {folder}: no-person.md, findings.md (in random order) and missed.md")


def described(folder: Path, number: int, found: dict) -> str:
    finding, labels = found["finding"], ", ".join(label["kind"] for label in found["met"]) or "none"
    lines = (folder / found["memory"] / "memory" / found["path"]).read_text("utf-8-sig").split("\n")
    text = [finding.note.text] if ".json" in found["path"] else lines[found["line"] - 1 : found["end_line"]]
    text = [line[:240] for line in text if line.strip()]
    shown = text if len(text) <= 12 else [*text[:8], f"… {len(text) - 11} more lines", *text[-3:]]
    return "\n".join(
        [
            f"## {number}. {found['memory']} {finding.place}: {finding.kind}, {finding.action}; labels: {labels}",
            finding.reason,
            *(f"  - {line}" for line in shown),
            *[f"  + {finding.rewritten}"] * bool(finding.rewritten),
            *(f"  = {quote.place} {' '.join(quote.text.split())[:240]}" for quote in finding.kept[:3]),
            "\n",
        ]
    )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--as-memtend"]:
        sys.exit(as_memtend(sys.argv[2:]))
    options = parser(__doc__)
    options.add_argument("step", choices=("prepare", "score", "replay"))
    options.add_argument("folder", type=Path, help="for prepare and replay, one that does not exist yet")
    options.add_argument("--memories", nargs="+", default=MEMORIES, help="default: %(default)s")
    options.add_argument("--of", type=Path, help="for replay: the folder of the model's run")
    arguments = options.parse_args()
    memories, chosen = arguments.data / "agent-memory", arguments.folder.resolve()
    if arguments.step == "prepare":
        prepare(memories, chosen, arguments.memories)
    elif arguments.step == "replay":
        replay(memories, chosen, arguments.of or options.error("replay needs --of"))
    if arguments.step != "prepare":
        score(memories, chosen)
