"""The extractor, on phrasings written for these tests."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memtend.language import plan_dates, relative_dates
from memtend.language.speech.extract import MAX_MESSAGE, Turn, hear, stated
from memtend.language.speech.held import held
from memtend.language.speech.spans import spans
from memtend.language.speech.tastes import only_likes

FRIDAY = datetime(2024, 3, 1, 9, tzinfo=UTC)


def texts(message, **options):
    return [fact.text for fact in stated(message, **options)]


@pytest.mark.parametrize(
    "message",
    [
        "Actually, I moved to Porto.",
        "actually i moved to porto last week",
        "I’ve just moved to Porto!",
        "I live in Porto now, not Lisbon.",
        "I moved to Porto last month 🎉",
        "We just relocated from Leeds to Porto for work.",
        "My wife and I live in Porto.",
        "Sorry, I meant that I live in Porto.",
        "I live in Porto, what's the weather like?",
        "Can you find me a dentist? I live in Porto.",
        "Find a dentist, I'm based in Porto these days",
        "I live in Porto and I was wondering if you know a dentist.",
        "Please remember that I live in a small flat in Porto.",
        'My sister said "I live in Rome", but I live in Porto.',
        "I live on Mars. Just kidding! I live in Porto.",
        "I\u00a0live  in Porto.\r\n",
        "Quick update - I now live in Porto",
        "Not Lisbon, I live in Porto",
        "Again: I live in Porto.",
        "Correction: I live in Porto",
        "Big news! We moved to Porto.",
        "Now that I live in Porto, what should I see?",
    ],
)
def test_a_home_is_read_in_many_phrasings(message):
    assert texts(message) == ["User lives in Porto."]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Hi, I'm Priya and I work at Globex as a nurse.", "'s name is Priya| works at Globex| works as a nurse"),
        ("i work at google", " works at Google"),
        ("I left Acme and joined Globex.", " works at Globex| no longer works at Acme"),
        ("Call me Sam.", "'s name is Sam"),
        ("I'm in the CET time zone.", "'s time zone is CET"),
        ("My timezone is Europe/Berlin.", "'s time zone is Europe/Berlin"),
        ("I'm allergic to peanuts and shellfish.", " is allergic to peanuts| is allergic to shellfish"),
        ("I have a severe nut allergy, so please avoid them.", " is allergic to nuts"),
        ("I speak French and German but not Spanish.", " speaks French| speaks German"),
        ("Can you suggest a dish, since I'm vegan?", " is vegan"),
        ("I'm not vegan anymore.", " is no longer vegan"),
        ("I have a dog named Rex.", " has a dog named Rex"),
        ("My favourite colour is green.", "'s favourite colour is green"),
        ("I used to live in Leeds.", " no longer lives in Leeds"),
        ("I used to live in Leeds and now live in York.", " lives in York| no longer lives in Leeds"),
        ("I live in Porto, work at Acme and speak Dutch.", " lives in Porto| works at Acme| speaks Dutch"),
        ("My employer is Acme and my job is a teacher.", " works at Acme| works as a teacher"),
        ("I turned 30 last week.", " is 30 years old"),
    ],
)
def test_known_attributes(message, expected):
    found = [fact.text for fact in stated(message) if fact.claim]
    assert found == [f"User{wording}." for wording in expected.split("|")]


@pytest.mark.parametrize(
    "message",
    [
        "Do I live in Porto?",
        "do i live in porto",
        "I live in Porto?",
        "I live in Porto, right?",
        "What if I moved to Porto?",
        "If I lived in Porto, I'd surf.",
        "If I get the job, I move to Porto and I work at Globex.",
        "Suppose I moved to Porto. I work at Globex.",
        "Let's say I live in Porto.",
        "Pretend I'm a pirate. I live in Tortuga.",
        "In my dream, I live in Porto.",
        "I wish I lived in Porto.",
        "I might move to Porto.",
        "I almost moved to Porto.",
        "I'm thinking about moving to Porto.",
        "It's not true that I live in Porto.",
        "I never said I live in Porto.",
        'My friend said "I live in Porto".',
        "My friend said, I live in Porto.",
        "Tom wrote: I live in Porto. I love it.",
        "Here's an email from Tom:\n\nI moved to Porto.",
        "> I live in Porto\nwho wrote this?",
        "```\nI live in Porto\n```",
        "<letter>I live in Porto.</letter>",
        "Ann: I live in Porto\nBo: I work at Globex",
        "Write a bio that says I live in Porto.",
        'Translate "I live in Porto" into French.',
        "Translate to French: I live in Porto.",
        "Can you proofread this? I am a nurse and I live in Leeds.",
        "I live on Mars lol jk",
        "Oh great, I just love being stuck in traffic.",
        "Forget that I live in Porto.",
        "Call me tomorrow.",
        "Write a story. I am a knight and I live in Camelot.",
        "Is it correct to say: I live in Porto",
        "I hate to ask, but can you redo it?",
        "My name is misspelled.",
        "I want to book 2 seats.",
        "Convert 3 cups to millilitres.",
        "I'd like a table for two.",
        "I love that idea!",
        "I have a question about Python.",
        "I'm getting a TypeError in Python 3.12.",
        "I'm tired today.",
        "ok, thanks",
        "[Recalled memories] - The user keeps bees.",
        "My password is hunter2.",
        "",
    ],
)
def test_what_states_nothing(message):
    assert texts(message) == []


@pytest.mark.parametrize(
    "message",
    [
        "I do not live in Porto.",
        "I don't live in Porto anymore.",
        "I no longer live in Porto.",
        "I've never lived in Porto.",
        "I used to live in Porto.",
        "I lived in Porto for 5 years.",
        "I haven't moved to Porto.",
        "I'm moving to Porto next month.",
        "In 2010, I moved to Porto.",
        "On weekends I live in Porto.",
        "My sister lives in Porto.",
        "Everyone thinks I live in Porto.",
        "I moved my mother to Porto.",
        "We moved to Postgres last year.",
        "I moved to the couch.",
        "I moved to day shifts.",
        "I live in fear of deadlines.",
    ],
)
def test_what_gives_no_home(message):
    assert not [fact for fact in stated(message) if fact.claim and not fact.claim.denied]


@pytest.mark.parametrize(
    "message",
    [
        "I keep bees.",
        "I'm left-handed.",
        "I don't eat pork.",
        "I drive a 2018 Subaru Outback.",
        "My sister lives in Rome.",
        "Our staging database listens on port 5432.",
        "I want to walk 8,000 steps a day.",
        "I've been working on a sculpture, and I've spent 6 hours on it.",
    ],
)
def test_other_lasting_statements_keep_their_words(message):
    [fact] = stated(f"Thanks! By the way, {message} Any tips?", FRIDAY)
    assert (fact.text, fact.kind, fact.at) == (message, "semantic", FRIDAY)


@pytest.mark.parametrize(
    "message",
    [
        "My brother moved to Berlin and started a new job at Siemens.",
        "My parents live in Leeds and love gardening.",
        "I have a son who lives in Leeds and can't stand milk.",
        "I have a son who likes tea but can't stand milk.",
        "I think my parents live in Leeds and love gardening.",
        "I want to move to Porto and work at Acme.",
        "I will quit and work at Acme.",
        "I moved to London for a year back in college.",
        "I live in Porto, sorry, I mean Braga.",
        "I live in Faro. No wait, that's wrong.",
        "I work at Acme. Scratch that.",
        "My sister is visiting. Moved to Berlin last year and hates it.",
        "I have friends that live in Rome and love pasta.",
        "I got a job at Google but turned it down.",
        "I moved to Berlin in my twenties.",
        "I'm working at Starbucks today.",
        "My dentist is at 3pm.",
        "My city is beautiful.",
        "My employer is awful.",
        "My job is a nightmare.",
        "My time zone is wrong.",
        "My phone is at 5% battery.",
        "My phone is broken since 3pm.",
        "My birthday is in 3 days.",
        "I gave my dog Benadryl.",
        "I bought my wife AirPods.",
        "I turned 30 files into one.",
        "I work at getting better.",
        "Call me ASAP.",
        "I think I'm allergic to cats.",
    ],
)
def test_what_gives_the_user_no_value(message):
    assert not [fact for fact in stated(message) if fact.claim and fact.claim.attribute != "goal"]


@pytest.mark.parametrize(
    ("message", "attribute", "value", "ended"),
    [
        ("I can't stand cilantro.", "dislikes", "cilantro", False),
        ("I really love jazz.", "likes", "jazz", False),
        ("I used to love opera, but I've gone off it.", "likes", "opera", True),
    ],
)
def test_a_taste_keeps_its_words_and_fills_an_attribute(message, attribute, value, ended):
    [fact] = stated(message)
    assert (fact.text, fact.claim.attribute, fact.claim.value, fact.claim.denied) == (message, attribute, value, ended)


@pytest.mark.parametrize(
    ("words", "last_day"),
    [
        ("Dentist tomorrow at 3", "2024-03-02"),
        ("The scan is on Tuesday", "2024-03-05"),
        ("We fly on 12 April for a week", "2024-04-19"),
        ("The conference is on January 2", None),
        ("Off to Crete in August", "2024-08-31"),
        ("Choir is every Tuesday", None),
    ],
)
def test_the_day_that_a_plan_is_for(words, last_day):
    found = plan_dates.last_day(words, FRIDAY)
    assert (found and found.date().isoformat()) == last_day


@pytest.mark.parametrize("message", ["No sesame, Wren's allergic.", "No more night shifts for me."])
def test_a_leading_no_is_kept(message):
    assert texts(message) == [message]


@pytest.mark.parametrize("message", ["Moved to Porto last month.", "Porto is my home now."])
def test_a_value_in_another_wording_is_kept_as_it_was_said(message):
    assert texts(message) == [message]


@pytest.mark.parametrize(
    ("message", "note", "rest"),
    [
        ("I take metformin, can I have a glass of wine?", "I take metformin.", "can I have a glass of wine?"),
        ("Suggest a weekend trip, my wife uses a wheelchair", "My wife uses a wheelchair.", "Suggest a weekend trip"),
    ],
)
def test_a_request_beside_a_fact_stays_out_of_its_note(message, note, rest):
    heard = hear(Turn(message))
    assert ([fact.text for fact in heard.facts], [words.text for words in heard.rest]) == ([note], [rest])


@pytest.mark.parametrize(
    ("note", "thing", "ends"),
    [
        ("Oh, I really love sea shanties for long drives!", "sea shanties", True),
        ("I'm a huge fan of Agnes Varda's films.", "Agnes Varda", True),
        ("I love how cricket takes all day.", "cricket", True),
        ("I love C++.", "C#", False),
        ("I love table tennis.", "tennis", False),
        ("I love coffee cake.", "coffee", False),
        ("I like tea without sugar.", "sugar", False),
        ("I like green tea and black coffee.", "green tea", False),
        ("I love opera; my sister sings it.", "opera", False),
        ("I don't like opera.", "opera", False),
        ("My wife loves opera.", "opera", False),
    ],
)
def test_which_notes_end_with_a_liking(note, thing, ends):
    assert only_likes(note, thing) == ends


@pytest.mark.parametrize(
    "message",
    [
        "Make it shorter. I live in Porto.",
        "Is the tone right? I live in Porto.",
        "Harbour Lights, part two. I live in Porto.",
        "Farm shop, aisle two: I keep bees.",
        "I live in Porto. Is that a strong opening?",
        "I stopped drinking coffee. Can we move on now?",
    ],
)
def test_without_the_judge_a_statement_with_a_possible_frame_replaces_nothing_unasked(message):
    assert all(fact.wary for fact in stated(message)[-1:])


@pytest.mark.parametrize(
    "message",
    [
        "I live in Porto. Find me a dentist.",
        "Actually, I moved to Porto. Any good dentists?",
        "Hello! I work at Acme. I keep bees.",
        "Update: I moved to Porto.",
        "doc upped my sertraline to 20mg",
        "We finally moved! New flat is in Ripon",
    ],
)
def test_a_plain_statement_may_replace_a_fact(message):
    assert {fact.wary for fact in stated(message)} == {False}


def test_a_title_of_punctuation_alone_states_nothing():
    assert stated("``` ``` ```") == []


def test_what_is_said_beside_an_attribute_does_not_repeat_it():
    assert texts("I live in Leeds and own a narrowboat.") == ["User lives in Leeds.", "I own a narrowboat."]


def test_the_end_of_a_very_long_message_is_not_read():
    assert texts("I live in Leeds. " + "<a>" * MAX_MESSAGE + ". I work at Acme.") == ["User lives in Leeds."]


def test_a_named_speaker_is_the_subject():
    assert texts("I live in Oslo. I keep bees.", speaker="Bo") == ["Bo lives in Oslo.", "Bo said: I keep bees."]


def test_an_event_is_dated_by_its_message():
    [event] = stated("I adopted a tortoise yesterday.", FRIDAY)
    assert (event.kind, event.at.date().isoformat()) == ("episodic", "2024-02-29")
    assert event.text == "I adopted a tortoise yesterday (2024-02-29)."


def test_with_no_time_no_date_is_invented():
    [event] = stated("I adopted a tortoise yesterday.")
    assert (event.text, event.at) == ("I adopted a tortoise yesterday.", None)


@pytest.mark.parametrize(
    ("words", "label"),
    [
        ("the day before yesterday", "2024-02-28"),
        ("three days ago", "2024-02-27"),
        ("last Friday", "2024-02-23"),
        ("last Monday", "2024-02-26"),
        ("next Friday", "2024-03-08"),
        ("last weekend", "2024-02-24"),
        ("2 weeks ago", "week of 2024-02-12"),
        ("last month", "February 2024"),
        ("last March", "March 2023"),
        ("a year ago", "2023"),
        ("in the last month", None),
        ("twenty five years ago", None),
    ],
)
def test_relative_dates(words, label):
    resolved = relative_dates.resolve(f"It was {words}.", FRIDAY)
    assert (resolved and resolved.label) == label


@pytest.mark.parametrize(
    ("note", "subject", "says_more"),
    [
        ("User lives in Lisbon", "user", False),
        ("The user currently lives in Lisbon.", "user", False),
        ("Lives in Lisbon", "user", False),
        ("I live in Lisbon", "user", False),
        ("User's home is Lisbon", "user", False),
        ("Ana lives in Lisbon", "ana", False),
        ("User lives in Lisbon and keeps bees", "user", True),
    ],
)
def test_a_note_is_read_for_its_attributes(note, subject, says_more):
    reading = held(note)
    assert (reading.subject, reading.claims[0].value, reading.says_more) == (subject, "Lisbon", says_more)


PIECES = (
    "I|i|my|live in|like|love how|used to|not|am|Porto|it|the|and|but|,|.|?|:|\"|'|*|\n|```|yesterday|İ|小林|{}|if|to"
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*PIECES.split("|"), "I am", "I prefer", "my wife", "allergic to", "the idea of"])))
def test_quotes_and_spans_are_exact_parts_of_any_message(pieces):
    message = " ".join(pieces)
    assert all(span.text == message[span.start : span.end] for span in spans(message))
    assert all(fact.quote in message for fact in stated(message, FRIDAY))
    assert held(message).subject
