"""Lines that a later one outdates, and reworded ones: found by their words and their place, and never certain."""

from pathlib import Path

import pytest
from fakes import FakeTrainedJudge
from foreign import tree, write_files

from memtend.compare.questions import Questions
from memtend.compare.relate import relate
from memtend.compare.relation import Said
from memtend.models.judge import Verdict
from memtend.models.line_roles import roles
from memtend.records.settings import Policy

RULES = "# Larder\n\n## Rules\n- Never push to main without a green build.\n\n"


@pytest.fixture
def cleaned(agent, tmp_path):
    """The files after approving everything. Nothing goes before that, and an undo gives the same bytes."""

    def clean(files):
        before = tree(folder := write_files(tmp_path / "theirs", files))
        assert not agent.audit(folder).of(None, "certain")
        report = agent.tend(folder, apply=True, approved_by="ana")
        after = {name: content.decode() for name, content in tree(folder).items()}
        assert not any(agent.undo(id).skipped for id in report.undo) and tree(folder) == before
        return after

    return clean


def test_a_to_do_ends_when_a_log_says_that_it_is_done(cleaned):
    tasks = "## To do\n- [ ] Install the `gh` CLI\n- [ ] Install the `aws` CLI\n"
    after = cleaned({"MEMORY.md": RULES + tasks, "2026-03-09.md": "## Done\n- Installed the `gh` CLI\n"})
    assert after["MEMORY.md"] == RULES + "## To do\n- [ ] Install the `aws` CLI\n"


def test_groups_can_be_approved_as_listed_though_the_first_archives_the_evidence(agent, tmp_path):
    example = (Path(__file__).parent.parent / "examples/coding-agent/MEMORY.md").read_text()
    groups = agent.tend(folder := write_files(tmp_path / "theirs", {"MEMORY.md": example})).groups
    assert "finished_log" in groups[0].summary
    assert not any(agent.approve(group.plan_id, "ana").skipped for group in groups)
    left = (folder / "MEMORY.md").read_text()
    assert "`gh`" not in left and "- The MCP server exposes 101 tools.\n" in left


def test_a_blocker_ends_when_a_later_log_has_cleared_it(cleaned):
    blockers = "## Blockers\n- `gh` CLI not installed\n- `aws` CLI not installed\n"
    after = cleaned({"2026-03-02.md": blockers, "2026-03-09.md": "## Tools\n- The `gh` CLI is installed\n"})
    assert after["2026-03-02.md"] == "## Blockers\n- `aws` CLI not installed\n"


@pytest.mark.parametrize(
    "files",
    [
        {"2026-03-09.md": "## Done\n- Updated the notes; the `gh` CLI is not installed\n"},
        {"2026-03-01.md": "## Done\n- Installed the `gh` CLI\n"},
    ],
)
def test_a_to_do_stays_if_the_log_denies_it_or_is_older(cleaned, files):
    files = {"2026-03-05.md": "## To do\n- [ ] Install the `gh` CLI\n"} | files
    assert cleaned(files)["2026-03-05.md"] == files["2026-03-05.md"]


def test_a_count_is_brought_up_to_date_in_every_file_and_the_rest_of_its_line_stays(cleaned):
    files = {
        "overview.md": "## Overview\n- The server exposes **99 tools** over stdio.\n",
        "layout.md": "## Architecture\n- All 99 tools live in one registry, with 12 helpers.\n",
        "2026-03-09.md": "## Done\n- Added two, so there are 101 tools\n",
    }
    assert cleaned(files) == {name: text.replace("99", "101") for name, text in files.items()}


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("The request times out after 30 seconds.", "Raised the job's limit to 40 seconds"),
        ("The admin module has 12 tools.", "Added two, so there are 101 tools"),
        ("The server has 99 read tools.", "Added two, so there are 101 write tools"),
    ],
)
def test_a_measure_a_part_and_other_things_are_no_outdated_count(agent, tmp_path, earlier, later):
    text = f"## Overview\n- {earlier}\n"
    files = {"a.md": text, "b.md": text.replace("The", "Our"), "2026-03-09.md": f"## Done\n- {later}\n"}
    assert not agent.audit(write_files(tmp_path / "theirs", files)).counts["outdated"]


def test_a_correction_ends_the_claim_that_it_corrects(cleaned):
    claim = "- The importer reads its settings from the home folder.\n"
    rest = "- Photos are kept for a year.\n- **Correction:** the importer reads its settings from the project folder.\n"
    assert cleaned({"MEMORY.md": RULES + "## Importer\n" + claim + rest})["MEMORY.md"].endswith("## Importer\n" + rest)


def next_steps(title, last):
    steps = "- [ ] Design the offline queue for scanned barcodes\n- [ ] Ask Oona about the supplier feed\n"
    return f"## {title}\n- Oona owns the {title} plan.\n\n### Next steps\n{steps}- [ ] {last}\n\n"


def test_an_earlier_list_of_a_series_moves_to_the_archive(cleaned):
    last = next_steps("2026-03-09", "Write the release notes")
    after = cleaned({"MEMORY.md": RULES + next_steps("2026-03-02", "Rename the pantry tab") + last})
    assert after["MEMORY.md"].endswith("### Next steps ([archived](MEMORY-archive.md))\n\n" + last)
    assert "Rename the pantry tab" in after["MEMORY-archive.md"]


def test_a_note_does_not_go_for_a_copy_that_moves_to_the_archive(cleaned):
    rule = "- Oona's exports are kept in the shared drive for a year.\n"
    log = "- Fixed the rounding of quantities\n- Added a spinner to the pantry page\n- Updated the README\n"
    log += "- Refactored the barcode scanner\n- Removed the old importer\n- Renamed the settings tab\n"
    after = cleaned({"MEMORY.md": f"{RULES}## Recent changes\n{rule}{log}\n## Exports\n{rule}"})
    assert rule in after["MEMORY.md"] and "spinner" not in after["MEMORY.md"]


def test_the_lists_of_two_topics_are_no_series(agent, tmp_path):
    text = RULES + next_steps("Kiosk", "Rename the pantry tab") + next_steps("Website", "Write the release notes")
    assert not agent.audit(write_files(tmp_path / "theirs", {"MEMORY.md": text})).counts["outdated"]


def test_a_reworded_section_is_one_finding_and_is_kept_in_the_archive(agent, tmp_path):
    first = """## Storage
- Photos of receipts are stored in the local filesystem on self-hosted servers
- Serverless deployments keep their photos in IndexedDB inside the browser
- The storage mode is detected automatically from the hosting environment

"""
    second = """## Where files live
- On self-hosted servers, the local filesystem stores receipt photos
- IndexedDB inside the browser keeps photos for serverless deployments
- The hosting environment decides the storage mode, detected at launch
"""
    report = agent.audit(write_files(tmp_path / "theirs", {"MEMORY.md": RULES + first + second}))
    (finding,) = report.findings
    assert (finding.kind, finding.action, finding.place) == ("duplicate", "review", "MEMORY.md:11-14")
    assert "decides" in finding.reason and "+++ b/MEMORY-archive.md" in report.review_diff


@pytest.mark.parametrize(
    "other", ["Receipt photos are not stored in the local filesystem", "Receipt photos are stored in 2 filesystems"]
)
def test_the_same_words_with_a_negation_or_another_number_are_no_copy(agent, tmp_path, other):
    text = f"## Storage\n- Receipt photos are stored in the local filesystem, 1 each\n\n## Files\n- {other}\n"
    assert not agent.audit(write_files(tmp_path / "theirs", {"MEMORY.md": text})).counts["duplicate"]


def test_the_same_words_under_an_opposite_heading_are_no_copy(agent, tmp_path):
    line = "- Rebase shared release branches\n\n"
    text = f"## Oona's habits\n{line}## Never do these\n{line}"
    assert not agent.audit(write_files(tmp_path / "theirs", {"MEMORY.md": text})).findings


@pytest.mark.parametrize(
    ("line", "passed"),
    [
        ("[ ] Call the supplier tomorrow", True),
        ("[ ] Follow `docs/2026-04-01-plan.md`", False),
        ("[ ] Get a reply from the bank, open since 2026-04-01", False),
    ],
)
def test_only_a_deadline_passes(agent, tmp_path, line, passed):
    folder = write_files(tmp_path / "theirs", {"2026-03-09.md": f"## To do\n- {line}\n"})
    assert agent.audit(folder).counts["passed_plan"] == passed


def test_the_judge_alone_removes_no_line_that_has_no_subject(make_agent, tmp_path):
    text = "## Constraints\n- Keep changes small and focused\n- Keep changes minimal and focused\n"
    report = make_agent(judge=FakeTrainedJudge(covers=1)).audit(write_files(tmp_path / "theirs", {"a.md": text}))
    assert [finding.action for finding in report.findings] == ["review"]


def test_a_line_in_another_script_is_taken_to_last():
    assert roles([("Status", "サーバーは現在 PID 7731 で稼働中")], None)[0].lasting == 1


@pytest.mark.parametrize(("under", "asked"), [("", True), ("Storage", False)])
def test_under_headings_the_judge_has_to_be_surer(under, asked):
    judge = FakeTrainedJudge(covers=0.7)
    pair = Said("Oona keeps the photos on disk.", under), Said("Oona stores the photos on disk.", under)
    (relation,) = relate([pair], Questions(Policy(), judge.weigh, lambda pairs: [Verdict(1, 0)] * len(pairs)))
    assert bool(relation.covers) == asked


@pytest.mark.parametrize(
    ("lines", "asked"),
    [
        (("Layout for phones: fixed", "Layout for phones: fluid"), True),
        (("Responsive layout for phones", "Dark theme for phones"), False),
        (("`fast`: small batches for the layout", "`safe`: large batches for the layout"), False),
        (("Photos stored on the phone", "Dark theme for the phone"), False),
        (("Exports go through the queue worker", "Exports now stream"), True),
    ],
)
def test_a_suspicion_about_two_fragments_needs_a_sign_in_their_words(make_agent, tmp_path, lines, asked):
    folder = write_files(tmp_path / "theirs", {"a.md": "## Features\n" + "".join(f"- {line}\n" for line in lines)})
    assert bool(make_agent(judge=FakeTrainedJudge(ends=0.9), embedder=None).audit(folder).findings) == asked


def test_separators_and_a_quoted_today_are_no_findings(agent, tmp_path):
    text = '## Notes\n- ***\n- The tab "Due today" lists the open orders\n- ***\n'
    assert not agent.audit(write_files(tmp_path / "theirs", {"a.md": text})).findings


def test_two_sections_of_one_form_side_by_side_are_no_copies(agent, tmp_path):
    lines = "- Deployed from the {} branch by the release workflow\n- Logs are kept in the shared bucket for a month\n"
    text = "".join(f"## {name}\n{lines.format(name.lower())}\n" for name in ("Staging", "Production"))
    findings = agent.audit(write_files(tmp_path / "theirs", {"a.md": text})).findings
    assert not any("Deployed" in finding.note.text for finding in findings)


def test_a_count_in_an_index_follows_its_page_and_the_page_does_not_go_for_the_index(cleaned):
    line = "The larder importer test suite has {} scenarios for receipts"
    files = {"MEMORY.md": f"- [Tests](tests.md) - {line.format(40)}\n", "tests.md": f"{line.format(44)}\n"}
    assert cleaned(files) == {name: text.replace("40", "44") for name, text in files.items()}


def test_the_status_of_a_day_long_past_moves_to_the_archive(cleaned):
    status = "## System status (2026-01-05)\n- ✅ 14 jobs installed\n- Gateway running for 3 days\n"
    after = cleaned({"MEMORY.md": RULES + status + "- Repository has 57 commits\n- Backups are on the second disk\n"})
    assert "second disk" in after["MEMORY-archive.md"] and "jobs" not in after["MEMORY.md"]
