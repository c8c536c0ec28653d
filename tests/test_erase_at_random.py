"""Erase anything from a memory that has been used, then search the file's bytes and every page of the desk."""

import json
import random
import stat
import unicodedata

import pytest
from helpers import between_plan_and_apply, file_bytes, live, statuses
from pages import every_page

from memtend import InputError, Job

USER = "bo.qvist@example.test"
# Each has a word of its own, so that any remnant of it can be searched for.
SENTENCES = {
    "epilepsy": "My wife Ingeborg has epilepsy.",
    "xylophones": "My sister Zoë repairs xylophones.",
    "quokka": 'I own a boat called "Quokka/2".',
    "zanzibar": "I live in Zanzibar.",
    "vorbach": "I work at Vorbach.",
    "marzipan": "My son Åke sells marzipan 🍬 every Sunday.",
}


def traces(agent, db, *words):
    places = {"file": file_bytes(db).decode(errors="replace"), "export": "".join(agent.export()), **every_page(agent)}
    return [(word, place) for word in words for place, text in places.items() if word in text.lower()]


def turn(sentence, spell):
    call = {"id": "1", "type": "function", "function": {"name": "save", "arguments": spell({"text": sentence})}}
    return [
        {"role": "user", "content": sentence},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": spell({"saved": sentence})},
    ]


SPELLINGS = [
    json.dumps,
    lambda value: json.dumps({"body": json.dumps(value)}),
    lambda value: unicodedata.normalize("NFD", json.dumps(value, ensure_ascii=False)).replace("/", "\\/"),
]


@pytest.mark.parametrize("seed", range(9))
def test_nothing_is_left_of_what_was_erased_and_the_rest_stays(make_agent, db, clock, seed):
    chance = random.Random(seed)
    agent = make_agent(memory_consolidation={"capture": chance.random() < 0.5})
    agent.remember("Kai bakes.", "kai")
    words = chance.sample(list(SENTENCES), 3)
    for word in words:
        agent.record(f"{USER}/{words.index(word)}", turn(SENTENCES[word], chance.choice(SPELLINGS)), USER)
        agent.flush()
        agent.refine(dry_run=chance.random() < 0.5)
    agent.refine()
    if chance.random() < 0.5:
        agent.seal(f"{USER}/0", memory_id=USER)
    word = chance.choice(words)
    assert (word, "file") in traces(agent, db, word)
    if seed % 3 == 0:
        agent.erase(USER, by=USER)
        gone, words = [*words, "qvist"], []
    elif seed % 3 == 1:
        agent.erase(USER, conversation_id=f"{USER}/{words.index(word)}")
        gone = [word]
    else:
        agent.erase(USER, note_id=next(n.id for n in agent.notes(USER) if word in n.text.lower()))
        gone = [word]
    assert traces(agent, db, *gone) == []
    agent.refine()
    assert not any(word.encode() in file_bytes(db).lower() for word in gone)
    assert all(kept in " ".join(live(agent, USER)).lower() for kept in set(words) - {word})
    assert live(agent, "kai") == ["Kai bakes."]


def test_a_fact_from_the_same_sentence_stays_without_the_quote(agent, db):
    agent.record("c1", [{"role": "user", "content": SENTENCES["epilepsy"]}])
    agent.erase(note_id=next(note.id for note in agent.notes() if "epilepsy" in note.text))
    agent.refine()
    assert (live(agent), agent.flags(), traces(agent, db, "epilepsy")) == (["User's wife is Ingeborg."], [], [])


def test_a_note_that_says_the_erased_words_itself_is_named(agent):
    agent.remember("Mia keeps a quokka.", id="a")
    agent.remember("Mia keeps a quokka in the shed.", id="b")
    assert agent.erase(note_id="a").still_said_by == ["b"]


@pytest.mark.parametrize("spell", SPELLINGS)
def test_redacted_arguments_are_still_json(agent, spell):
    agent.record("c1", turn(text := 'Zoë wrote "hi"\nin C:\\new 🍬', spell)[1:])
    agent.erase(note_id=agent.remember(text).id)
    assert agent.conversation("c1").messages[0].tool_calls[0].arguments == spell({"text": "[erased]"})


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_cycle_under_way_does_not_write_the_id_back(agent, db, dry_run):
    for name in (USER, USER, f"2.{USER}"):
        agent.remember("Bo rows.", name)
    agent.create_token("phone", ["read"], USER)
    agent.add_job(Job("failing", lambda view, settings, now: 1 / 0))
    between_plan_and_apply(agent, lambda: (agent.erase(USER), agent.erase(f"2.{USER}")))
    agent.refine(dry_run)
    assert (agent.memories(), traces(agent, db, "qvist")) == ([], [])


def test_an_erased_memory_keeps_its_markers_when_it_is_used_again(agent, make_agent, tmp_path):
    agent.record("c1", [{"role": "user", "content": "I live in Oslo."}], USER)
    agent.erase(USER)
    assert agent.erase(USER).erased == []
    (tmp_path / "out.jsonl").write_text("".join(agent.export()))
    other = make_agent("other")
    other.remember("Bo sails.", USER)
    other.import_files(tmp_path / "out.jsonl")
    other.erase(USER)
    for one in (agent, other):
        one.remember("Bo rows.", USER)
        assert (one.memories(), live(one, USER)) == ([USER], ["Bo rows."])
        with pytest.raises(InputError, match="was erased"):
            one.record("c1", [{"role": "user", "content": "Hello."}], USER)


def test_a_tended_memory_that_was_erased_stays_erased(agent, db, tmp_path):
    (tmp_path / "MEMORY.md").write_text("- Mia keeps a quokka.\n")
    agent.tend(tmp_path / "MEMORY.md")
    agent.erase(agent.memories()[0])
    agent.tend(tmp_path / "MEMORY.md")
    assert b"quokka" not in file_bytes(db)


def test_a_new_database_is_private_and_an_old_one_keeps_its_mode(agent, make_agent, db):
    agent.remember("Mia rows.")
    assert {stat.S_IMODE(path.stat().st_mode) for path in db.parent.glob("memory.db*")} == {0o600}
    db.chmod(0o660)
    make_agent()
    assert stat.S_IMODE(db.stat().st_mode) == 0o660


def test_an_erased_lead_in_does_not_stay_with_the_lines_under_it(agent, db, tmp_path):
    (tmp_path / "MEMORY.md").write_text(
        "- Mia keeps a **quokka** at home:\n  - It eats leaves.\n  - It sleeps by day.\n"
    )
    agent.tend(tmp_path / "MEMORY.md")
    agent.erase(note_id=next(note.id for note in agent.notes(agent.memories()[0]) if "quokka" in note.text))
    assert b"quokka" not in file_bytes(db)
    agent.tend(tmp_path / "MEMORY.md")
    assert b"quokka" not in file_bytes(db)


@pytest.mark.parametrize("apply", [False, True])
@pytest.mark.parametrize(
    "page",
    [
        "- Mia keeps a quokka.\n- Kai bakes.\n- Mia keeps a quokka.\n",
        "## TODO\n\n- [x] Feed the quokka.\n- [x] Buy flour.\n- [x] Call Kai.\n",
        "- The zoo's password is quokka&3.\n",
        "".join(f"## {h}\n\n- Mia keeps a quokka.\n- Kai bakes bread.\n- Di sails boats.\n\n" for h in ("Us", "Us")),
    ],
)
def test_an_erased_line_does_not_stay_in_a_fix_that_was_offered_for_it(agent, db, tmp_path, page, apply):
    (tmp_path / "MEMORY.md").write_text(page)
    agent.tend(tmp_path / "MEMORY.md", apply=apply, approved_by="ana" if apply else None)
    for note in agent.notes():
        if "quokka" in note.text and not (note.category or "").startswith("fix-") and note.id in statuses(agent):
            agent.erase(note_id=note.id)
    assert b"quokka" not in file_bytes(db)
    agent.tend(tmp_path / "MEMORY.md")
    assert b"quokka" not in file_bytes(db)
