"""Rot in memories that agents really wrote: how much of what is labelled `tend` finds, and what cleaning does.

Each memory is copied, tended with `--apply`, tended again with everything approved, and undone step by step. A label
counts as found if a finding's lines overlap it. The baseline calls a line rot if an earlier one has the same text.
"""

import json
import random
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from common import embedder, parser, print_rows, share

from memtend import MemAgent
from memtend.compare.questions import Questions
from memtend.compare.relate import relate
from memtend.models.judge import OnnxJudge
from memtend.records.settings import Settings
from memtend.tending import MarkdownFolder
from memtend.tending.rot.reading import read_page

STUDIED = ("claude-stockerly", "openclaw-starknet")
UNREAD = ("bank-project-mcp", "graph-think-tank")
TIMED = ("openclaw-solana", "openclaw-clarvis", "claude-portfolio")  # 2,508 lines, with the longest among them
NOW = datetime(2026, 10, 1, tzinfo=UTC)
SAME_KIND = {"conflict": "outdated", "junk": "passing_state"}
ALWAYS_LOADED = ("MEMORY.md", "CLAUDE.md", "memory-bank/*.md")
SHORTEST_REPEAT = 20  # characters
JUDGE = OnnxJudge(Settings().judge or "")


@dataclass
class Tally:
    labels: list[dict] = field(default_factory=list)
    findings: list[dict] = field(default_factory=list)
    loaded: Counter = field(default_factory=Counter)
    cost: Counter = field(default_factory=Counter)
    undone: list[bool] = field(default_factory=list)
    applied: list[str] = field(default_factory=list)
    """The diffs of what was written with no person."""


def lay_out(memory: Path, repository: Path) -> Path:
    """The repository as empty files, and the memory beside it."""
    for line in (memory / "tree.txt").read_text("utf-8").splitlines():
        (repository / line).parent.mkdir(parents=True, exist_ok=True)
        (repository / line).touch()
    copy = Path(shutil.copytree(memory / "memory", repository.with_name("memory"), copy_function=shutil.copyfile))
    for folder in (copy, *(path for path in copy.rglob("*") if path.is_dir())):
        folder.chmod(0o755)
    return copy


def contents(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def measure(memory: Path, work: Path, tally: Tally) -> None:
    copy = lay_out(memory, repo := work / "repository")
    source = next((path for path in (*copy.glob("*.json*"), copy / ".serena/memories") if path.exists()), copy)
    prefix = ".serena/memories/" if source.name == "memories" else ""
    labels = [json.loads(line) for line in (memory / "labels.jsonl").read_text("utf-8").splitlines()]
    original = contents(copy)
    with MemAgent("benchmark", work / "mirror.db", clock=lambda: NOW, embedder=embedder(), judge=JUDGE) as agent:
        start = time.process_time()
        alone = agent.tend(source, apply=True, repo=repo)
        tally.cost += Counter(seconds=time.process_time() - start, lines=sum(c.count(b"\n") for c in original.values()))
        between = contents(copy)
        approved = agent.tend(source, apply=True, approved_by="benchmark", repo=repo)
        loaded = [path for pattern in ALWAYS_LOADED for path in copy.glob(pattern) if path in original]
        sizes = sum(len(original[path]) for path in loaded), sum(path.stat().st_size for path in loaded)
        undone = []
        for report, expected in ((approved, between), (alone, original)):
            for id in report.undo:
                agent.undo(id)
            undone.append(contents(copy) == expected)
    if source.is_dir():
        relate_pairs(labels, source, prefix)
    findings = []
    for finding in alone.findings:
        path, first, last = re.fullmatch(r"(.+?):(\d+)(?:-(\d+))?", finding.place).groups()
        lines = {"path": prefix + path, "line": int(first), "end_line": int(last or first)}
        kind = SAME_KIND.get(finding.kind, finding.kind)
        findings.append({"memory": memory.name, "kind": kind, **lines, "finding": finding})
    for one, others in [(label, findings) for label in labels] + [(finding, labels) for finding in findings]:
        one["met"] = [other for other in others if overlap(one, other)]
    repeated = list(repeated_lines(original, copy))
    for label in labels:
        label |= {"memory": memory.name, "baseline": any(overlap(label, line) for line in repeated)}
    tally.labels += labels
    tally.findings += findings
    tally.loaded += Counter(before=sizes[0], after=sizes[1])
    tally.undone.append(all(undone))
    tally.applied.append(f"APPLIED {memory.name}\n{alone.diff}")
    skipped = len(alone.of(None, "skipped") + approved.of(None, "skipped"))
    state = f"{skipped} skipped, {alone.remaining} past the limits, undone: {undone}"
    print(f"{memory.name}: {sizes[0] // 4:,} → {sizes[1] // 4:,} tokens, {state}", *alone.errors, flush=True)


def relate_pairs(labels: list[dict], source: Path, prefix: str) -> None:
    """Gives `relate` each labelled line with its counterpart, so that no search for the pair is measured."""
    folder = MarkdownFolder(source)
    folder.records()
    lines = (line for page in folder.documents.values() for line in read_page(page).statements)
    said = {(prefix + line.file, line.start + 1): line.said for line in lines}
    questions = Questions(Settings().memory_consolidation, JUDGE.weigh, JUDGE.compare)
    for label in labels:
        pair = said.get((label["path"], label["line"])), said.get((label["other_path"], label["other_line"]))
        if label["kind"] in ("duplicate", "outdated") and label["line"] == label["end_line"] and all(pair):
            (relation,) = relate([pair], questions)
            label["related"] = relation.ends if label["kind"] == "outdated" else relation.covers or relation.covered


def repeated_lines(files: dict[Path, bytes], folder: Path) -> Iterator[dict]:
    seen = set()
    for path, content in sorted(files.items()):
        for number, line in enumerate(map(bytes.strip, content.splitlines()), 1):
            if line in seen and len(line) >= SHORTEST_REPEAT:
                yield {"path": path.relative_to(folder).as_posix(), "line": number, "end_line": number}
            seen.add(line)


def overlap(one: dict, other: dict) -> bool:
    return one["path"] == other["path"] and one["line"] <= other["end_line"] and other["line"] <= one["end_line"]


def show(title: str, tally: Tally) -> None:
    rot = [label for label in tally.labels if label["kind"] != "keep"]
    rows = []
    for kind in [*dict(Counter(label["kind"] for label in rot).most_common()), "all"]:
        own = [label for label in rot if kind in ("all", label["kind"])]
        named = (any(found["kind"] == label["kind"] for found in label["met"]) for label in own)
        made = [finding for finding in tally.findings if kind in ("all", finding["kind"])]
        on_a_label = (any(label["kind"] != "keep" for label in finding["met"]) for finding in made)
        baseline = share(label["baseline"] for label in own)
        rows.append((kind, share(label["met"] for label in own), share(named), baseline, share(on_a_label)))
    print_rows((title, "Labels found", "Found as that kind", "Baseline", "Findings on a label"), rows)
    keeps = [label for label in tally.labels if label["kind"] == "keep"]
    actions = [[found["finding"].action for found in label["met"]] for label in keeps]
    print(f"\n`keep` lines applied: {share('written' in own for own in actions)}; proposed: {share(actions)}")
    print(f"`keep` lines that the baseline removes: {share(label['baseline'] for label in keeps)}")
    print(f"Written with no person: {sum(found['finding'].action == 'written' for found in tally.findings)}")
    before, after = tally.loaded["before"], tally.loaded["after"]
    print(f"Always-loaded files: {before // 4:,} → {after // 4:,} tokens ({1 - after / max(before, 1):.1%} fewer)")
    print(f"The first tend: {tally.cost['seconds']:.0f} s of CPU for {tally.cost['lines']:,} lines")
    print(f"Undone to the byte: {share(tally.undone)}")
    for kind in ("duplicate", "outdated"):
        pairs = [label["related"] for label in rot if label["kind"] == kind and "related" in label]
        print(f"Pairs of one line that `relate` recognises, {kind}: {share(pairs)}")


def show_finding(word: str, found: dict) -> None:
    finding, labels = found["finding"], ",".join(label["kind"] for label in found["met"]) or "unlabelled"
    print(f"{word} {found['memory']} {finding.place} {finding.kind} {finding.action} [{labels}] {finding.reason[:90]}")
    for quote in (finding.note, *finding.kept[:3]):
        print(f"    {quote.place[-24:]}: {' '.join(quote.text.split())[:400]}")


def show_cases(tally: Tally) -> None:
    print(*tally.applied, sep="\n")
    for found in tally.findings:
        show_finding("FOUND", found)
    for label in (label for label in tally.labels if not label["met"] and label["kind"] != "keep"):
        print(f"MISSED {label['memory']} {label['path']}:{label['line']} {label['kind']}: {label['why']}")


def time_an_audit(memories: Path, folder: Path) -> None:
    """Three memories as one, by the command line, with its start and the loading of the models."""
    for name in TIMED:
        shutil.copytree(memories / name / "memory", folder / name, copy_function=shutil.copyfile)
    start, lines = time.perf_counter(), sum(content.count(b"\n") for content in contents(folder).values())
    subprocess.run([sys.executable, "-m", "memtend", "audit", folder], check=True, stdout=subprocess.DEVNULL)
    used, seconds = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter() - start
    print(
        f"{lines:,} lines: {seconds:.0f} s, {used.ru_utime + used.ru_stime:.0f} s of CPU, {used.ru_maxrss // 1024} MB"
    )


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--set-aside", action="store_true", help="also run the four memories that were set aside")
    options.add_argument("--only", default="", help="only the memories whose names match this pattern")
    options.add_argument("--sample", type=int, default=0, help="print this many findings, drawn from all, to read")
    options.add_argument("--time", action="store_true", help="only time an audit of 2,500 lines; needs an idle Linux")
    arguments, tallies = options.parse_args(), defaultdict(Tally)
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.time:
            sys.exit(time_an_audit(arguments.data / "agent-memory", Path(scratch)))
        for memory in sorted(path.parent for path in (arguments.data / "agent-memory").glob("*/labels.jsonl")):
            title = "Unread" if memory.name in UNREAD else "Studied later" if memory.name in STUDIED else "Developed on"
            if (arguments.set_aside or title == "Developed on") and re.search(arguments.only, memory.name):
                measure(memory, Path(scratch, memory.name), tallies[title])
    for title, tally in sorted(tallies.items()):
        if arguments.show and title != "Unread":
            show_cases(tally)
        show(title, tally)
    findings = [found for tally in tallies.values() for found in tally.findings]
    for found in random.Random(1).sample(findings, min(arguments.sample, len(findings))):
        show_finding("SAMPLE", found)
