"""What the merge job decides by code, whatever the models say."""

import numpy as np
import pytest
from helpers import live, waiting

from memtend import Job
from memtend.records.change import Change, add
from memtend.records.note import Note


class EverythingAlike:
    name, dimensions = "everything alike", 4

    def embed(self, texts):
        return np.ones((len(texts), 4))


class Credulous:
    name = "credulous"

    def compare(self, pairs):
        return [(1.0, 0.0)] * len(pairs)


class OnlyNeighbours:
    """Holds that a text follows from another only if they are next to each other in `CHAIN`."""

    name = "only neighbours"

    def compare(self, pairs):
        return [(float(abs(CHAIN.index(one) - CHAIN.index(other)) == 1), 0.0) for one, other in pairs]


CHAIN = ["Mia sketches boats.", "Mia draws boats.", "Mia paints boats."]
VETOED = [
    ("The gate is locked.", "The gate is not locked."),
    ("Sam is folding the map.", "Sam is unfolding the map."),
    ("Parcel 5521 weighs 4 kg.", "Parcel 5527 weighs 4 kg."),
    ("The parcel weighs 4 kg.", "The parcel weighs 4 lb."),
    ("The app supports Python 3.1.", "The app supports Python 3.10."),
    ("Ann visited on 3 March.", "Ann visited on 3 May."),
    ("Jon likes tea.", "John likes tea."),
    ("Julie likes tea.", "Juli likes tea."),
    ("Anna owes Ben.", "Ben owes Anna."),
    ("Anna's mentor is Ben.", "Anna is Ben's mentor."),
    ("Ann was hired by Bob.", "Ann hired Bob."),
    ("The dog chased the cat.", "The cat chased the dog."),
    ("Copy the files from S3 to GCS.", "Copy the files from GCS to S3."),
    ("The job runs before the backup.", "The job runs after the backup."),
    ("Alert when x > 5", "Alert when x < 5"),
    ("Der Nutzer mag keine Katzen und ist ruhig.", "Der Nutzer mag gerne Katzen und ist ruhig."),
    ("Анна любит Бориса.", "Бориса любит Анна."),
    ("小林每天早上骑车上班。", "小林早上都是骑车去上班。"),
    ("word " * 500 + "and it is safe.", "word " * 500 + "and it is lethal."),
]


@pytest.mark.parametrize("judge", [Credulous(), None], ids=["credulous judge", "no judge"])
@pytest.mark.parametrize("pair", VETOED, ids=lambda pair: pair[0][:40])
def test_a_veto_holds_whatever_the_models_say(make_agent, pair, judge):
    agent = make_agent(embedder=EverythingAlike(), judge=judge)
    for text in pair:
        agent.remember(text)
    agent.refine()
    assert live(agent) == list(pair)
    assert "merge_notes" not in [change.operation for change in waiting(agent)]


@pytest.mark.parametrize(
    "pair",
    [
        ("小林每天早上骑车上班。", "小林每天早上骑车上班"),
        ("Анна любит чай.", "анна  любит чай"),
        ("USER LIKES TEA", "User likes tea."),
    ],
)
def test_exact_repeats_merge_in_any_script_with_no_models(make_agent, pair):
    agent = make_agent(embedder=None, judge=None)
    for text in pair:
        agent.remember(text)
    agent.refine()
    assert live(agent) == [pair[0]]


@pytest.mark.parametrize(
    "pair",
    [
        ("The password is Hunter", "The password is hunter"),
        ("It holds 5 MB", "It holds 5 Mb"),
        ("a:\n  b\nc", "a:\n  b\n  c"),
    ],
)
def test_case_and_indentation_that_carry_meaning_make_no_repeat(make_agent, pair):
    agent = make_agent(embedder=None, judge=None)
    for text in pair:
        agent.remember(text)
    agent.refine()
    assert live(agent) == list(pair)


@pytest.mark.parametrize(("similarity", "left"), [(0.92, 1), (1.0, 2)])
def test_with_the_judge_off_similarity_decides(make_agent, similarity, left):
    agent = make_agent(embedder=EverythingAlike(), judge=None, memory_consolidation={"merge_similarity": similarity})
    agent.remember("The user adores hiking.")
    agent.remember("The user adores hiking outdoors.")
    agent.refine()
    assert len(live(agent)) == left


def test_with_the_judge_off_one_word_in_place_of_another_waits(make_agent):
    agent = make_agent(embedder=EverythingAlike(), judge=None)
    agent.remember("Ann Lee is the head of state.")
    agent.remember("Ann Lee is the head of government.")
    agent.refine()
    assert (len(live(agent)), len(waiting(agent))) == (2, 1)


def test_similarity_is_not_transitive(make_agent):
    agent = make_agent(embedder=EverythingAlike(), judge=OnlyNeighbours())
    for text in CHAIN:
        agent.remember(text)
    agent.refine()
    texts = {note.id: note.text for note in agent.notes()}
    merged = agent.notes(status="merged")
    assert merged
    for note in merged:
        assert agent.note(note.replaced_by).status == "live"
        assert abs(CHAIN.index(note.text) - CHAIN.index(texts[note.replaced_by])) == 1


@pytest.mark.parametrize(
    ("text", "second_day", "left"),
    [
        ("The dentist is tomorrow.", "2026-01-05T18:00", 1),
        ("The dentist is tomorrow.", "2026-01-06", 2),
        ("The roof was repaired last year.", "2026-11-30", 1),
        ("The roof was repaired last year.", "2027-01-01", 2),
    ],
)
def test_relative_times_are_one_fact_only_within_their_period(agent, text, second_day, left):
    agent.remember(text, at="2026-01-05")
    agent.remember(text, at=second_day)
    agent.refine(jobs="merge")
    assert len(live(agent)) == left


@pytest.mark.parametrize("difference", [{"kind": "procedural"}, {"category": "work"}])
def test_notes_of_another_kind_or_category_are_not_compared(agent, difference):
    agent.remember("Tag every release.")
    agent.remember("Tag every release.", **difference)
    assert agent.refine(jobs="merge").changed == 0


def test_tool_output_only_merges_word_for_word(make_agent):
    agent = make_agent(embedder=EverythingAlike(), judge=Credulous())
    for day, text in enumerate(["status: ok", "status: ok", "status: failed", "the status: ok"], 1):
        agent.remember(text, category="tool_output", at=f"2026-01-0{day}")
    agent.refine(jobs="merge")
    assert live(agent) == ["status: ok", "status: failed", "the status: ok"]


def test_a_long_run_of_values_leaves_the_last_and_each_points_to_the_next(make_agent):
    agent = make_agent(embedder=None, judge=None)
    notes = [agent.remember(f"The cache TTL is {100 + day} seconds.", at=f"2026-01-{day:02}") for day in range(1, 29)]
    agent.refine(jobs="merge")
    assert [note.replaced_by for note in agent.notes()] == [*(note.id for note in notes[1:]), None]


def flagging(note_id):
    def plan(view, settings, now):
        yield Change("flag", "unsupported", (add(Note("flag", view.memory_id, "?", now, form="flag", about=note_id)),))

    return Job("flagging", plan)


def test_a_flagged_note_supersedes_nothing(agent):
    agent.remember("Teo lives in Ghent.", at="2026-01-01")
    agent.remember("Teo lives in Turku.", at="2026-03-01", id="doubted")
    agent.add_job(flagging("doubted")).refine(jobs="flagging")
    run = agent.refine(jobs="merge")
    assert (run.changed, run.waiting) == (0, 0)
    agent.undo(agent.refine_runs()[1].run_id)
    agent.refine(jobs="merge")
    assert live(agent) == ["Teo lives in Turku."]


@pytest.mark.parametrize("second", ["Teo rows.", "Teo does row."])
def test_a_flagged_note_is_no_survivor(make_agent, second):
    agent = make_agent(embedder=EverythingAlike(), judge=Credulous())
    agent.remember("Teo rows.", id="doubted")
    agent.remember(second, id="sound")
    agent.add_job(flagging("doubted")).refine(jobs="flagging")
    agent.refine(jobs="merge")
    assert [note.id for note in agent.notes(status="live")] == ["sound"]


def doubtful_duplicates(agent, judge):
    """Two texts whose merge waits."""
    said = ["Mia lives in Paris.", "Mia lives in lovely Paris."]
    judge.agree(*said, confidence=0.6)
    for text in said:
        agent.remember(text, at="2026-01-01")
    agent.refine()
    return said


def test_a_waiting_merge_holds_up_neither_a_repeat_nor_an_update(agent, judge):
    said = doubtful_duplicates(agent, judge)
    [doubtful] = waiting(agent)
    agent.remember(agent.note(doubtful.targets[1]).text, at="2026-02-01")
    agent.refine()
    assert (live(agent), waiting(agent)) == (said, [doubtful])
    agent.remember("Mia lives in Berlin.", at="2026-03-01")
    agent.refine()
    assert "Mia lives in Paris." not in live(agent)
    assert doubtful not in waiting(agent)


def test_a_doubtful_duplicate_that_is_repeated_waits_once(agent, judge):
    said = doubtful_duplicates(agent, judge)
    copy = agent.note(waiting(agent)[0].targets[0]).text
    for month in (2, 3, 4):
        agent.remember(copy, at=f"2026-0{month}-01")
        agent.refine()
    assert (sorted(live(agent)), len(waiting(agent))) == (said, 1)
    assert agent.refine().changed == 0
    agent.approve(agent.pending()[0].plan_id, "ana")
    assert [note.mentions for note in agent.notes(status="live")] == [5]


def test_notes_with_an_open_conflict_are_left_alone_by_a_later_update(agent):
    agent.remember("Mia lives in France.", id="country", at="2026-01-01")
    agent.remember("Mia lives in Lyon.", id="city", at="2026-02-01")
    agent.refine()
    agent.remember("Mia lives in Nantes.", id="moved", at="2026-03-01")
    agent.refine()
    assert len(live(agent)) == 3
    assert [change.targets for change in waiting(agent)] == [("country", "city"), ("city", "moved")]


def test_a_note_that_may_itself_lose_replaces_nothing_unasked(agent):
    agent.remember("Mia lives in Lyon.", id="pinned", at="2026-01-01", pinned=True)
    agent.remember("Mia lives in Nantes.", id="doubted", at="2026-03-01")
    agent.refine()
    agent.remember("Mia lives in Rennes.", id="between", at="2026-02-01")
    agent.refine()
    assert len(live(agent)) == 3


def test_a_figure_for_something_is_that_things_one_figure(agent):
    agent.remember("The budget for project Larch is $2,000.", at="2026-01-01")
    agent.remember("The budget for project Larch is $3,000.", at="2026-02-01")
    agent.remember("The budget for project Alder is $4,000.", at="2026-03-01")
    agent.refine()
    assert live(agent) == ["The budget for project Larch is $3,000.", "The budget for project Alder is $4,000."]
