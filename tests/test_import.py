"""Files as people save them: read right, or refused with the line and the cause."""

import json
import unicodedata
from datetime import UTC, datetime

import pytest

from memtend import InputError
from memtend.records.entry import MAX_TEXT
from memtend.sources.readers import MAX_LINE

TEXTS = ["Zoë lives in Köln, Germany", "Likes tea"]
ONE, TWO = TEXTS
ARRAY = json.dumps([{"text": text} for text in TEXTS], indent=1)


@pytest.fixture
def load(agent, tmp_path):
    def load(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return agent.import_files(path, **options)

    return load


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", f"\ufeff{ONE}\r\n\r\n\ufeff  {TWO}  "),
        ("a.TXT", f"{ONE}\r{TWO}\r"),
        ("a.jsonl", f'{{"Text": "{ONE}"}}\n\n\ufeff{{"content": "{TWO}", "at": null}}'),
        ("a.json", ARRAY),
        ("a.json", json.dumps(TEXTS)),
        ("a.json", f'{{"text": "{ONE}"}}\n{{"text": "{TWO}"}}'),
        ("a.json", f'{{"memories": {ARRAY}}}'),
        ("a.json", f'{{"count": 2, "about": {{"notes": ["no"]}} , "results" : {ARRAY}, "next": null}}'),
        ("a.csv", f'text\n"{ONE}"\n{TWO}\n'),
        ("a.csv", f'Note\n"{ONE}"\n{TWO}\n'),
        ("a.csv", f"\ufeffsep=;\r\nText ;Kind;\r\n{ONE};Semantic;\r\n;;\r\n{TWO};;\r\n"),
        ("a.csv", f'Memory,\n,\ntext,kind\n"{ONE}"\ntext,kind\n{TWO},semantic\n'),
        ("a.csv", f'content,type\n"{ONE}",text\n{TWO},text\n'),
        ("a.csv", f'```csv\ntext\n"{ONE}"\n{TWO}\n```\n'),
        ("a.csv", f'Here it is:\r\n\r\n~~~\r\ntext,kind\r\n"{ONE}"\r\n{TWO},semantic\r\n~~~\r\n\r\n'),
        ("a.tsv", f"kind\ttext\n\t{ONE}\nsemantic\t{TWO}\n"),
    ],
)
def test_every_spelling_gives_the_same_notes_once(agent, load, name, content):
    assert load(name, content).added == 2
    assert load(name, content).added == 0
    assert [note.text for note in agent.notes()] == TEXTS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "```\ntext\nFine\n```\nAnything else?", "line 4: closes a code fence"),
        ("a.dat", "Fine", "pass --format"),
        ("a.txt", b"Fine\nK\xf6ln", "line 2: .*--encoding"),
        ("a.txt", "Fine".encode("utf-16"), "line 1: .*--encoding"),
        ("a.jsonl", '{"text": "Fine"}\n{"text": "cut', "line 2: is not valid JSON"),
        ("a.jsonl", '{"text": "Fine"}\n{"txt": "x"}', "line 2: .*did you mean 'text'"),
        ("a.jsonl", '{"text": "Fine", "importnce": 1}', "line 1: .*did you mean 'importance'"),
        ("a.jsonl", '{"text": "a", "text": "b"}', "line 1: .*same key twice"),
        ("a.jsonl", '{"text": "a", "Text": "b"}', "line 1: .*same key twice"),
        ("a.jsonl", '{"text": "a", "id": 1}\n{"text": "b", "id": 1}', "line 2: .*already used"),
        ("a.jsonl", '{"text": "a", "user_id": 1}\n{"text": "b", "user_id": 2}', "line 2: user_id names a second"),
        ("a.jsonl", '{"memtend_record": "change"}', "line 1: .*damaged"),
        ("a.jsonl", ARRAY, "line 1: .*--format json"),
        ("a.json", '[\n"Fine",\n{"text": "a", "kind": "fact"}]', "line 3: kind"),
        ("a.json", '{"notes": ["a"], "memories": ["b"]}', "line 1: has both"),
        ("a.json", '["a"]\n["b"]', "line 2: has more"),
        ("a.csv", "text\nFine\nKöln, Germany", "line 3: .*in quotes"),
        ("a.csv", 'text\nFine\n"open\nmore', "line 3: .*quote"),
        ("a.csv", "text,note\nFine,\n,a remark", "line 3: text: is empty"),
        ("a.csv", "sentence,type\nFirst,fact\nSecond,note\nThird,fact", "line 1: looks like a row"),
        ("a.csv", "First\nMemory\nThird", "line 1: no header"),
        ("a.csv", "text,Text\na,b", "line 1: .*same column twice"),
        ("a.csv", "text,at\nFine,01/02/2026", "line 2: .*--date-order"),
        ("a.csv", "text,at\nFine,March 4", "line 2: .*not a time"),
        ("a.csv", "text,at\nFine,46085", "line 2: .*not a time"),
        ("a.csv", "text,at\nFine,202603041030", "line 2: .*not a time"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_stored(agent, load, name, content, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        load(name, content)
    assert agent.memories() == []


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "x" * (MAX_TEXT + 1), "limit is 100,000"),
        ("a.csv", "x" * (MAX_LINE + 1), "limit of 10,000,000"),
        ("a.json", "[" * 100_000, "nested more than 32"),
        ("a.jsonl", '{"text": "a", "deep": ' + "[" * 40 + "]" * 40 + "}", "nested more than 32"),
    ],
    ids=["note", "line", "brackets", "metadata"],
)
def test_limits(load, name, content, message):
    with pytest.raises(InputError, match=f"line 1: .*{message}"):
        load(name, content)


@pytest.mark.parametrize(
    ("written", "order", "hour"),
    [
        ("2026-03-04", None, 0),
        ("2026/03/04", "dmy", 0),
        ("4 March 2026", None, 0),
        ("04.03.2026", "dmy", 0),
        ("3/4/2026 2:00 PM", "mdy", 14),
        ("2026-03-04T12:00+02:00", None, 10),
        ("Wed Mar 04 2026 12:00:00 GMT+0200", None, 10),
        ("2026-03-04 12:00 UTC-2", None, 14),
        ("1772582400", None, 0),
        ("1772582400000", None, 0),
    ],
)
def test_times(agent, load, written, order, hour):
    load("a.csv", f"text,date\nFine,{written}", date_order=order)
    assert agent.notes()[0].at == datetime(2026, 3, 4, hour, tzinfo=UTC)


@pytest.mark.parametrize(("written", "order"), [("12/25/2026", "dmy"), ("25.12.2026", "mdy")])
def test_a_date_against_the_given_order_is_refused(load, written, order):
    with pytest.raises(InputError, match=r"line 2: .*does not fit"):
        load("a.csv", f"text,at\nFine,{written}", date_order=order)


def test_spreadsheet_values_and_columns_of_ones_own(agent, load):
    report = load("a.csv", 'ID;Text;Importance;Pinned;lat;source_id\n007;"Two\nlines";0,25;TRUE;50.9;s1')
    (note,) = agent.notes()
    assert (note.id, note.text, note.importance, note.pinned) == ("007", "Two\nlines", 0.25, True)
    assert note.metadata == {"lat": "50.9", "source_id": "s1"}
    assert report.kept_as_metadata == ["lat", "source_id"]


def test_a_named_encoding(agent, load):
    load("a.txt", ONE.encode("cp1252"), encoding="cp1252")
    assert agent.notes()[0].text == ONE
    with pytest.raises(InputError, match="cannot be read as klingon"):
        load("a.txt", ONE, encoding="klingon")


def test_a_file_saved_again_with_decomposed_accents_adds_nothing(load):
    load("a.txt", ONE)
    assert load("a.txt", unicodedata.normalize("NFD", ONE)).added == 0


def test_a_line_said_twice_is_two_notes(load):
    assert load("a.txt", "Ran 5 km\nRan 5 km").added == 2
    assert load("a.txt", "Ran 5 km\nRan 5 km\nRan 5 km").added == 1


def test_several_users_share_a_memory_only_when_it_is_named(agent, load):
    load("a.csv", "text,user_id\nLikes tea,anna\nLikes rum,bob", memory_id="team")
    assert [note.metadata["user_id"] for note in agent.notes("team")] == ["anna", "bob"]


def test_one_bad_file_stops_them_all(agent, tmp_path):
    (tmp_path / "good.txt").write_text("Fine")
    with pytest.raises(InputError, match=r"absent\.txt"):
        agent.import_files(tmp_path / "good.txt", tmp_path / "absent.txt")
    assert agent.memories() == []
