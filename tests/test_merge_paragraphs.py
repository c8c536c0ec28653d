"""Notes of several claims, with the real models."""

import pytest
from helpers import approve_all, live, waiting

from memtend import MemAgent
from memtend.language.claims import claims

CHORES = "paints fences,mends nets,stacks firewood,sorts letters,prunes roses,tunes pianos,labels jars".split(",")
PEOPLE = "Arlo Bryn Cleo Dara Emil Faye Gus Hana Ivo Juno Kit Lena Milo Nia Otis Pia".split()
# Past the limits of the embedder (256 tokens), the judge (512) and the rules (2,000 characters).
LONG = " ".join(f"{name} {chore} with care." for name in PEOPLE for chore in CHORES)

COVERED = [
    ("Teo lives in Ghent. Teo has two cats.", "Teo has two cats. Teo lives in Ghent. Teo plays chess."),
    ("Teo has two cats.", "Teo lives in Ghent. He has two cats."),
    ("Backups are kept for two weeks.", "The cluster has 3 nodes. Backups are retained for 14 days."),
    (
        "Yara rows on Sundays. User lives in Oslo.",
        "I live in Oslo. On Sundays Yara goes rowing. I row.",
    ),
    ("- Editor: vim\n- Shell: zsh", "* Editor: vim\r\n* Shell: zsh\r\n* Theme: dark"),
    ("The boiler is serviced in May.", f"{LONG} The boiler is serviced in May."),
    (f"{LONG} Backups are kept for two weeks.", f"Backups are retained for 14 days. {LONG} The gate is red."),
    ("小林每天骑车上班。小林喜欢喝茶。", "小林每天骑车上班。小林喜欢喝茶。小林住在北京。"),
]
APART = [
    ("Teo lives in Ghent. Teo has two cats.", "Teo lives in Ghent. Teo plays chess."),
    (f"{LONG} The user is allergic to nuts.", f"{LONG} The user keeps bees."),
    ("Anna lives in Oslo.", "Anna works in Oslo. Ben lives in Bergen."),
    ("Stop the server. Run the migration.", "Run the migration. Stop the server."),
    ("Force-push to the main branch.", "Never do these:\n- Force-push to the main branch.\n- Skip the review."),
    ("The user lives in Paris.", "The user lives in Paris. That is not true any more."),
    ("Staging runs in Frankfurt. The port is 5432.", "Production runs in Dublin. The port is 5433."),
    ("**Where to find the logs:**", "ops.md says where to find the logs"),
    ("The kitchen needs paint. The budget is $500.", "The garden needs a fence. The budget is $900."),
    ("The invoice for March is late. The amount is $500.", "The invoice for April is late. The amount is $900."),
    (
        "Teo rows. (Last seen in a pattern: 5 episodes by 2026-01-02.)",
        "Bo sings. (Last seen in a pattern: 5 episodes by 2026-03-04.)",
    ),
    ("[staging]\nport = 5432", "[production]\nport = 5433"),
    ("Use tabs.\n**Why:** The linter wants them.", "Use short names.\n**Why:** The screen is small."),
    ("Run it:\n```\nmake a\n```", "Run it:\n```\nmake b\n```"),
]
NOT_WITHOUT_A_PERSON = [
    ("Anna is a nurse. She keeps bees.", "Anna is a nurse. Berta is a cook. She keeps bees."),
    ("1. Drain the node\n2. Reboot the node", "1. Reboot the node\n2. Drain the node"),
]
OUTDATED = [
    ("Teo lives in Ghent. Teo has two cats.", "Teo has two cats. Teo lives in Turku."),
    ("Teo lives in Ghent. Teo works at Acme.", "Teo moved to Turku. He now works at Globex."),
    ("The cache TTL is 60 seconds.", f"{LONG} The cache TTL is 90 seconds."),
    (f"{LONG} The cache TTL is 60 seconds.", f"{LONG} The cache TTL is 90 seconds."),
]
IN_PART = [
    ("Teo lives in Ghent. He has two cats.", "Teo moved to Turku.", "Teo has two cats."),
    ("Teo has two cats. Teo lives in Ghent.", "Teo lives in Turku. Teo plays chess.", "Teo has two cats."),
    ("- Likes tea\r\n- Lives in Paris\r\n- Owns a kayak", "Lives in Berlin", "- Likes tea\r\n- Owns a kayak"),
    (f"{LONG} The cache TTL is 60 seconds.", "The cache TTL is 90 seconds.", LONG),
    ("Teo lives in Ghent and has two cats.", "Teo moved to Turku.", "Teo has two cats."),
    ("I row. I keep bees, and I work at Acme.", "I work at Globex now.", "I row. I keep bees."),
]


def name(case):
    return " | ".join(text[-50:] for text in case[:2])


@pytest.fixture(scope="module")
def cleaned(tmp_path_factory):
    with MemAgent("paragraphs", tmp_path_factory.mktemp("paragraphs") / "memory.db") as agent:
        for case in COVERED + APART + NOT_WITHOUT_A_PERSON + OUTDATED + IN_PART:
            for text, at in zip(case[:2], ("2026-01-05", "2026-04-09"), strict=True):
                agent.remember(text, str(hash(case)), at=at)
        assert agent.refine(jobs="merge").status == "done"
        yield agent


@pytest.mark.parametrize("case", COVERED, ids=name)
def test_a_note_merges_into_one_that_has_all_its_claims(cleaned, case):
    assert [note.status for note in cleaned.notes(str(hash(case)))] == ["merged", "live"]


@pytest.mark.parametrize("case", APART, ids=name)
def test_a_note_with_a_claim_of_its_own_is_left_alone(cleaned, case):
    assert live(cleaned, str(hash(case))) == list(case)
    assert cleaned.pending(str(hash(case))) == []


@pytest.mark.parametrize("case", NOT_WITHOUT_A_PERSON, ids=name)
def test_the_same_sentences_in_another_setting_are_never_decided_automatically(cleaned, case):
    assert live(cleaned, str(hash(case))) == list(case)


@pytest.mark.parametrize("case", OUTDATED, ids=name)
def test_a_note_is_superseded_if_each_claim_is_outdated_or_said_again(cleaned, case):
    assert [note.status for note in cleaned.notes(str(hash(case)))] == ["superseded", "live"]


@pytest.mark.parametrize("case", IN_PART, ids=name)
def test_one_outdated_claim_waits_and_an_approval_keeps_the_rest(cleaned, case):
    memory = str(hash(case))
    assert live(cleaned, memory) == list(case[:2])
    (plan,) = cleaned.pending(memory)
    (change,) = cleaned.approve(plan.plan_id, "ana").done
    assert live(cleaned, memory) == list(case[1:])
    cleaned.undo(change.change_id, by="ana")
    assert live(cleaned, memory) == list(case[:2])


def test_what_follows_a_supposition_replaces_nothing_by_itself(agent):
    agent.remember("Teo lives in Ghent.", at="2026-01-01")
    agent.remember("Imagine another life. Teo lives in Turku.", at="2026-03-01")
    assert agent.refine(jobs="merge").changed == 0


def test_repeating_one_claim_does_not_make_the_others_newer(agent):
    agent.remember("Teo has two cats. Teo works at Acme.", at="2026-01-01")
    agent.remember("Teo works at Globex.", at="2026-03-01")
    agent.remember("Teo has two cats.", at="2026-05-01")
    agent.refine(jobs="merge")
    approve_all(agent)
    assert live(agent) == ["Teo works at Globex.", "Teo has two cats."]


def test_a_paragraph_that_loses_to_a_pinned_note_keeps_its_other_claims(agent):
    agent.remember("Teo works at Acme.", at="2026-01-01", pinned=True)
    agent.remember("Teo has two cats. Teo works at Globex.", at="2026-03-01")
    agent.refine(jobs="merge")
    approve_all(agent)
    assert live(agent) == ["Teo works at Acme.", "Teo has two cats."]


@pytest.mark.parametrize("models", [{}, {"judge": None}, {"judge": None, "embedder": None}], ids=str)
def test_claims_are_found_by_their_keys_whatever_the_models(make_agent, models):
    agent = make_agent(**models)
    agent.remember(f"{LONG} Teo likes tea. The cache TTL is 60 seconds.", at="2026-01-01")
    agent.refine(jobs="merge")
    agent.remember("Teo likes tea.", at="2026-02-01")
    agent.remember("The cache TTL is 90 seconds.", at="2026-03-01")
    agent.refine(jobs="merge")
    assert [note.status for note in agent.notes()] == ["live", "merged", "live"]
    assert [change.operation for change in waiting(agent)] == ["supersede_note"]
    assert agent.refine(jobs="merge").waiting == 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. Lee is in at 3 p.m. on Fridays.", None),
        ("Use a linter, e.g. Ruff (it is fast. Very).", None),
        ("Call `a. b` for v1.2.", None),
        ("The user lives in\nOslo.", None),
        ("It opens at 3 p.m. The fee is $2.", ["It opens at 3 p.m.", "The fee is $2."]),
        ("i keep bees. i row", ["i keep bees.", "i row"]),
        ("Name: Ann\r\ncity: Oslo", ["Name: Ann", "city: Oslo"]),
        ("The kiln is electric. It fires daily.", ["The kiln is electric.", "The kiln fires daily."]),
        ("Ann reports to Berta. She rows.", ["Ann reports to Berta.", "She rows."]),
        ("Ann has a car. It is red.", ["Ann has a car.", "It is red."]),
    ],
)
def test_where_a_note_is_cut(text, expected):
    assert [claim.text for claim in claims(text)] == (expected or [text])
