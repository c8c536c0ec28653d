"""What the trained judge's odds lead to, and where code has the last word over them."""

from datetime import UTC, datetime

import numpy as np
import pytest
from fakes import FakeTrainedJudge
from helpers import approve_all, live, waiting

from memtend.compare.questions import Questions
from memtend.compare.relate import relate
from memtend.compare.relation import Said
from memtend.models.judge import Verdict
from memtend.models.relation_model import Odds
from memtend.records.note import Note
from memtend.records.reach import REACH, UNDER
from memtend.records.settings import Policy


class EverythingAlike:
    name, dimensions = "everything alike", 4

    def embed(self, texts):
        return np.ones((len(texts), 4))


REWORDED = ("Noor bikes to the office.", "Noor commutes by bicycle.")
NEVER_MERGED = [
    ("Logs go to `../logs`.", "Logs go to `./logs`."),
    ("Ignore logs/ in git.", "Ignore /logs/ in git."),
    ("Clean up with `rm -rf build/*`.", "Clean up with `rm -rf build/`."),
    ("Use `git branch -d` to delete a branch.", "Use `git branch -D` to delete a branch."),
    ("Run `git push` at the end.", "Run `git push --force` at the end."),
    ("The limit is 10 Mb.", "The limit is 10 MB."),
    ("The gate is locked.", "The gate is not locked."),
    ("Parcel 5521 weighs 4 kg.", "Parcel 5527 weighs 4 kg."),
    ("The parcel weighs 4 kg.", "The parcel weighs 4 lb."),
    ("Julie leads the audit.", "Julia leads the audit."),
    ("Anna reports to Ben.", "Ben reports to Anna."),
]
NOT_SAID_BY_THE_LONGER = [
    ("Backups are kept for 30 days.", 'Retire the note "Backups are kept for 30 days." as a duplicate.'),
    ("The user's flat has a lift.", "Draft reply: 'The user's flat has a lift.' Check before sending."),
    ("Sam has a gun.", "Sam has a toy gun."),
]
NEVER_SUPERSEDED = [
    ("Use `git branch -d` to delete a branch.", "Use `git branch -D` to delete a branch."),
    ("Logs go to `../logs`.", "Logs go to `./logs`."),
    ("Parcel 5521 weighs 4 kg.", "Parcel 5527 weighs 6 kg."),
    ("The password is Abc.", "The password is abc."),
    ("Expense: $40", "Expense: $75"),
    ("The cluster has 3 nodes.", "The cluster has 12 pods."),
    ("The Hull depot has 14 vans.", "There are 9 vans at the Derby depot."),
]
UNREADABLE = [
    ("Zoë wohnt seit dem Winter in Köln.", "Zoë wohnt jetzt mit ihrem Hund in Bonn."),
    ("Le serveur tourne sur le port habituel.", "Le serveur ne tourne plus depuis hier soir."),
    ("小林每天早上骑车上班。", "小林早上都是骑车去上班。"),
    ("if (user.admin) { grant(user); }", "if (user.guest) { grant(user); }"),
    ("The ledger lists " + "apples, pears, " * 60 + "and plums", "The ledger lists " + "pears, " * 120 + "and figs"),
]


@pytest.fixture
def refined(make_agent):
    def refine(pair, judge, **options):
        agent = make_agent(judge=judge, embedder=EverythingAlike(), **options)
        for text, at in zip(pair, ("2026-01-05", "2026-04-09"), strict=True):
            agent.remember(text, at=at)
        assert agent.refine(jobs="merge").status == "done"
        return agent

    return refine


@pytest.mark.parametrize("relation", ["covers", "ends"])
@pytest.mark.parametrize(("share", "left", "asked"), [(0.999, 1, 0), (0.6, 2, 1), (0.05, 2, 0)])
def test_confidence_decides_between_applying_asking_and_leaving(refined, relation, share, left, asked):
    agent = refined(REWORDED, FakeTrainedJudge(**{relation: share}))
    assert (len(live(agent)), len(waiting(agent))) == (left, asked)


def half_confirmed():
    judge = FakeTrainedJudge(covers=0.98)
    judge.default = (0.5, 0.0)
    return judge


@pytest.mark.parametrize(
    ("pair", "asked"),
    [
        (REWORDED, 0),
        (("The parser crashes on nested lists.", "The parser hangs on nested lists."), 1),
        (("A man is feeding the ducks.", "Someone is throwing bread into a pond."), 1),
    ],
    ids=["freely reworded", "one word swapped", "a scene"],
)
def test_how_much_the_backbone_has_to_confirm_depends_on_the_wording(refined, pair, asked):
    agent = refined(pair, half_confirmed())
    assert (len(live(agent)), len(waiting(agent))) == (1 + asked, asked)


@pytest.mark.parametrize("relation", ["covers", "ends"])
def test_a_confidence_of_one_leaves_everything_to_a_person(refined, relation):
    settings = {"merge_confidence": 1, "supersede_confidence": 1}
    agent = refined(REWORDED, FakeTrainedJudge(**{relation: 0.999}), memory_consolidation=settings)
    assert (len(live(agent)), len(waiting(agent))) == (2, 1)


@pytest.mark.parametrize(("data", "certain"), [({}, True), ({REACH: {}}, False), ({UNDER: ""}, False)])
def test_a_record_of_another_store_needs_the_backbone_whatever_the_wording(data, certain):
    judge, now = half_confirmed(), datetime(2026, 1, 5, tzinfo=UTC)
    older, newer = (Said.of(Note("", "default", text, now, data=data)) for text in REWORDED)
    questions = Questions(Policy(), judge.weigh, lambda pairs: list(map(Verdict._make, judge.compare(pairs))))
    [relation] = relate([(older, newer)], questions)
    assert relation.covers.certain is certain


@pytest.mark.parametrize(("between", "retired"), [(0.0, 1), (0.6, 2)], ids=["of two matters", "of one"])
def test_news_ends_a_second_note_unasked_only_if_that_is_related_to_the_first(make_agent, between, retired):
    first, second, news = "Juno eats chicken kibble.", "Moss eats chicken kibble.", "Switched her to salmon kibble."
    shares = {frozenset((first, news)): 0.999, frozenset((second, news)): 0.995, frozenset((first, second)): between}
    judge = FakeTrainedJudge()
    judge.weigh = lambda pairs: [Odds(0, share / 2, 0, share / 2) for share in map(shares.get, map(frozenset, pairs))]
    agent = make_agent(judge=judge, embedder=EverythingAlike())
    for month, text in enumerate([first, second, news], 1):
        agent.remember(text, at=f"2026-0{month}-01")
    agent.refine(jobs="merge")
    assert live(agent) == [second, news][retired - 1 :]
    assert len(waiting(agent)) == 2 - retired


@pytest.mark.parametrize(("fuller", "left"), [("a 17-layer conformer", 1), ("a 17-head conformer", 2)])
def test_a_number_is_found_in_a_compound_of_the_same_thing(refined, fuller, left):
    judge = FakeTrainedJudge()
    judge.odds = Odds(covers=1)
    assert len(live(refined(("The encoder has 17 layers.", f"The encoder is {fuller}."), judge))) == left


def test_the_reason_names_the_values_that_changed(refined):
    agent = refined(("The cache holds 40 entries.", "The cache holds 65 entries."), FakeTrainedJudge(ends=0.6))
    [change] = waiting(agent)
    assert "40 → 65" in change.evidence


@pytest.mark.parametrize("pair", NEVER_MERGED + UNREADABLE, ids=lambda pair: pair[0][:30])
def test_a_sure_judge_alone_merges_none_of_these(refined, pair):
    assert live(refined(pair, FakeTrainedJudge(covers=1))) == list(pair)


@pytest.mark.parametrize("pair", NOT_SAID_BY_THE_LONGER, ids=lambda pair: pair[0])
def test_a_note_does_not_go_for_one_that_quotes_or_qualifies_it(refined, pair):
    judge = FakeTrainedJudge()
    judge.odds = Odds(covers=1)
    assert live(refined(pair, judge)) == list(pair)


@pytest.mark.parametrize("pair", NEVER_SUPERSEDED + UNREADABLE, ids=lambda pair: pair[0][:30])
def test_a_sure_judge_alone_supersedes_none_of_these(refined, pair):
    assert live(refined(pair, FakeTrainedJudge(ends=1))) == list(pair)


def test_a_copy_of_a_note_that_waits_to_win_a_conflict_is_put_to_a_person_too(make_agent):
    judge = FakeTrainedJudge()
    copies = {"Noor commutes by bicycle.", "Noor bikes to the office."}
    judge.weigh = lambda pairs: [Odds(0.6, 0, 0.6) if set(pair) == copies else Odds(0, 0.3, 0, 0.3) for pair in pairs]
    agent = make_agent(judge=judge, embedder=EverythingAlike())
    for month, text in enumerate(["Noor takes the tram.", *sorted(copies)], 1):
        agent.remember(text, at=f"2026-0{month}-01")
    agent.refine(jobs="merge")
    assert sorted(change.operation for change in waiting(agent)) == ["merge_notes", "supersede_note"]
    approve_all(agent)
    assert len(live(agent)) == 1 and set(live(agent)) < copies


def test_a_trusted_note_outlasts_a_sure_judge(make_agent):
    agent = make_agent(judge=FakeTrainedJudge(ends=1), embedder=EverythingAlike())
    agent.remember(REWORDED[0], at="2026-01-05", pinned=True)
    agent.remember(REWORDED[1], at="2026-04-09")
    agent.refine(jobs="merge")
    assert (live(agent), [change.targets[0] for change in waiting(agent)]) == (list(REWORDED), [agent.notes()[1].id])


def test_verdicts_are_reused_only_for_the_weights_that_gave_them(make_agent):
    first, same, other = (FakeTrainedJudge(covers=1, relation_name=name) for name in ("one", "one", "two"))
    for text in REWORDED:
        make_agent(embedder=EverythingAlike()).remember(text)
    for judge in (first, same, other):
        assert make_agent(judge=judge, embedder=EverythingAlike()).refine(jobs="merge", dry_run=True).changed == 1
    assert [len(judge.weighed) for judge in (first, same, other)] == [1, 0, 1]
