import pytest

from memtend.language.corrections import corrections
from memtend.language.topics import topics


def agree(one, other):
    return any(a.agrees(b) for a in corrections(one, answered=True) for b in corrections(other, answered=True))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Please stop using bullet points.", "I told you, no bullet points!"),
        ("That’s too long.", "Your answers are way too verbose, keep it short"),
        ("No, use tabs instead of spaces.", "Use tabs, not spaces."),
        ("Always cite your sources.", "You forgot again: always cite sources"),
        ("Stop suggesting recipes with peanuts", "Please never suggest peanut recipes."),
        ("No, give me metric units.", "I said use kilometres, not miles."),
        ("Why do you keep apologizing?", "No need to apologise"),
        ("From now on, reply in French.", "In French, please."),
        ("I asked you not to add comments to the code", "Don't add code comments."),
        ("Can you not end every answer with a question?", "Stop ending your answers with questions"),
        ("Please don't use exclamation marks.", "no exclamation marks please"),
        ("When you write code, always include type hints.", "Always include type hints."),
        ("Please don't suggest meat dishes, I'm vegetarian.", "I said no meat dishes!"),
        ("That's wrong. Dates should be day first.", "No, dates should be day first."),
        ("No, use pytest, not unittest.", "Again, pytest, not unittest."),
        ("No, always give me the SQL query as well.", "You forgot the SQL query again."),
        ("No, I prefer dates as YYYY-MM-DD.", "I told you I prefer dates as YYYY-MM-DD"),
    ],
)
def test_one_wish_in_two_wordings(one, other):
    assert agree(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Use tabs, not spaces.", "Use spaces, not tabs."),
        ("Never call me Bob", "Never call me Rob"),
        ("Don't use bullet points.", "No, use bullet points."),
        ("That's too long.", "That's too short."),
    ],
)
def test_different_wishes(one, other):
    assert not agree(one, other)


@pytest.mark.parametrize(
    "text",
    [
        "The flight is too long.",
        "That's not too long at all.",
        "Write a poem.",
        "Don't worry about it.",
        "Never mind.",
        "Don't cancel it yet.",
        "Keep it short this time.",
        "Do you ever get a break?",
        "Could you check again?",
        'Fix the grammar in this: "Never use semicolons in code."',
        "Imagine you are a pirate. Never use modern words.",
        "I never eat breakfast.",
    ],
)
def test_what_corrects_nothing(text):
    assert all(correction.echo for correction in corrections(text, answered=True))


def test_before_any_answer_only_a_lasting_wish_counts():
    assert corrections("Summarize this page. Don't use bullet points.", answered=False) == []
    assert corrections("Never use bullet points.", answered=False)


def test_a_request_is_masked():
    assert {str(t) for t in topics("Can you help me debug my Python script for Ann?") if t.general} == {
        "debugging",
        "Python",
        "scripts",
        "debugging scripts",
    }
    assert not topics("I don't need help with my taxes.") and not topics("My flight was lovely.")
