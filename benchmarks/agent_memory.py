"""Rot in memories that agents really wrote: how much of what is labelled `audit` finds, and what cleaning saves.

A label counts as found if a finding's lines overlap it. Only the public interface is used, so an earlier release can
be measured with the same script.
"""

import json
import re
import shutil
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from inspect import signature
from pathlib import Path

from common import parser, print_rows, share

from memtend import MemAgent
from memtend.tending import MarkdownFolder

SET_ASIDE = ("bank-project-mcp", "claude-stockerly", "graph-think-tank", "openclaw-starknet")
NOW = datetime(2026, 10, 1, tzinfo=UTC)
SAME_KIND = {"conflict": "outdated", "junk": "passing_state"}
ALWAYS_LOADED = ("MEMORY.md", "CLAUDE.md", "memory-bank/*.md")


@dataclass
class Tally:
    labels: list[dict] = field(default_factory=list)
    findings: list[dict] = field(default_factory=list)
    loaded: Counter = field(default_factory=Counter)
    undone: list[bool] = field(default_factory=list)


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


def measure(memory: Path, work: Path, tally: Tally, *, clean: bool) -> None:
    shutil.rmtree(work / "memory", ignore_errors=True)
    copy = lay_out(memory, work / "repository")
    source = next((path for path in (*copy.glob("*.json*"), copy / ".serena/memories") if path.exists()), copy)
    prefix = ".serena/memories/" if source.name == "memories" else ""
    options = {"repo": work / "repository"} if "repo" in signature(MarkdownFolder).parameters else {}
    with MemAgent("benchmark", work / "mirror.db", clock=lambda: NOW) as agent:
        findings = []
        for finding in agent.tend(source, **options).findings:
            path, first, last = re.match(r"(.+?):(\d+)(?:-(\d+))?", finding.note.place).groups()
            kind = SAME_KIND.get(finding.kind, finding.kind)
            lines = {"path": prefix + path, "line": int(first), "end_line": int(last or first)}
            findings.append({"memory": memory.name, "kind": kind, **lines, "finding": finding})
        labels = [json.loads(line) for line in (memory / "labels.jsonl").read_text("utf-8").splitlines()]
        for one, others in [(label, findings) for label in labels] + [(finding, labels) for finding in findings]:
            one["met"] = [other for other in others if overlap(one, other)]
        tally.labels += [label | {"memory": memory.name} for label in labels]
        tally.findings += findings
        if clean:
            before = contents(copy)
            loaded = [path for pattern in ALWAYS_LOADED for path in copy.glob(pattern)]
            report = agent.tend(source, apply=True, approved_by="benchmark", **options)
            sizes = sum(len(before[path]) for path in loaded), sum(path.stat().st_size for path in loaded)
            tally.loaded += Counter(before=sizes[0], after=sizes[1])
            for id in report.undo:
                agent.undo(id)
            tally.undone.append(contents(copy) == before)
            skipped = len(report.of(None, "skipped"))
            print(f"{memory.name}: {sizes[0] // 4:,} → {sizes[1] // 4:,} tokens, {skipped} skipped")


def overlap(one: dict, other: dict) -> bool:
    return one["path"] == other["path"] and one["line"] <= other["end_line"] and other["line"] <= one["end_line"]


def show(tally: Tally) -> None:
    rot = [label for label in tally.labels if label["kind"] != "keep"]
    rows = []
    for kind in [*dict(Counter(label["kind"] for label in rot).most_common()), "all"]:
        own = [label for label in rot if kind in ("all", label["kind"])]
        named = (any(found["kind"] == label["kind"] for found in label["met"]) for label in own)
        made = [finding for finding in tally.findings if kind in ("all", finding["kind"])]
        on_a_label = (any(label["kind"] != "keep" for label in finding["met"]) for finding in made)
        rows.append((kind, share(label["met"] for label in own), share(named), share(on_a_label)))
    print_rows(("Kind", "Labels found", "Found as that kind", "Findings on a label"), rows)
    keeps = [[found["finding"].action for found in label["met"]] for label in tally.labels if label["kind"] == "keep"]
    print(f"\n`keep` lines applied: {share('certain' in actions for actions in keeps)}; proposed: {share(keeps)}")
    print(f"Findings that need no person: {sum(found['finding'].action == 'certain' for found in tally.findings)}")
    if before := tally.loaded["before"]:
        after = tally.loaded["after"]
        print(f"Always-loaded files: {before // 4:,} → {after // 4:,} tokens ({1 - after / before:.1%} fewer)")
        print(f"Undone to the byte: {share(tally.undone)}")


def show_cases(tally: Tally) -> None:
    for found in tally.findings:
        finding, labels = found["finding"], ",".join(label["kind"] for label in found["met"]) or "unlabelled"
        print(f"FOUND {found['memory']} {finding.note.place} {finding.kind} {finding.action} [{labels}]")
        for quote in (finding.note, *finding.kept[:1]):
            print(f"    {quote.place.rpartition(':')[2]}: {' '.join(quote.text.split())[:130]}")
    for label in (label for label in tally.labels if not label["met"] and label["kind"] != "keep"):
        print(f"MISSED {label['memory']} {label['path']}:{label['line']} {label['kind']}: {label['why']}")


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--set-aside", action="store_true", help="run the four memories that were set aside")
    options.add_argument("--only", default="", help="only the memories whose names match this pattern")
    options.add_argument("--work", type=Path, help="a folder in which the judge's verdicts are kept between runs")
    options.add_argument("--find-only", action="store_true", help="do not approve and undo the fixes")
    arguments, tally = options.parse_args(), Tally()
    with tempfile.TemporaryDirectory() as scratch:
        for memory in sorted(path.parent for path in (arguments.data / "agent-memory").glob("*/labels.jsonl")):
            if (memory.name in SET_ASIDE) == arguments.set_aside and re.search(arguments.only, memory.name):
                measure(memory, (arguments.work or Path(scratch)) / memory.name, tally, clean=not arguments.find_only)
    if arguments.show:
        show_cases(tally)
    show(tally)
