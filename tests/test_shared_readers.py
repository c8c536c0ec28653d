"""Modules that read sentences, denials and dates read them alike."""

import pytest

from memtend.jobs.learning.wording import _summary
from memtend.language.failures import cause_key
from memtend.language.junk import passing_state
from memtend.language.manners import manners_asked_for
from memtend.language.patterns.episodes import _OCCASION
from memtend.language.patterns.leaning import Leaning, leaning
from memtend.language.topics import topics
from memtend.records.tools import Tool


def test_an_abbreviation_ends_no_sentence():
    assert passing_state("Dr. Lee is waiting outside right now.") == "right now"
    assert passing_state("Lee is waiting right now. Lee is the dentist.") is None
    assert cause_key("the date must look like e.g. a year") != cause_key("the date must look like e.g. a month")
    described = Tool("weigh", "Weighs a parcel, e.g. a box\nOr a crate. Slow.")
    assert _summary(described) == "Weighs a parcel, e.g. a box Or a crate."


@pytest.mark.parametrize("denial", ["don't", "shouldn't", "mustn't", "never", "cannot"])
def test_a_denial_turns_a_wish_round(denial):
    assert [manner.rule for manner in manners_asked_for(f"You {denial} use bullets.")] == ["Do not use bullet points."]
    assert leaning(f"You {denial} give long answers.") == Leaning("length", False)
    assert topics(f"I {denial} need help with flights.") == {}


def test_a_question_with_a_denial_asks_for_the_thing():
    assert [manner.aspect for manner in manners_asked_for("Can't you keep it short?")] == ["length"]
    assert topics("Couldn't you help me with flights?")


@pytest.mark.parametrize("day", ["2026-09-03", "3rd of September", "Sept 3, 2026", "3 Sep", "Monday"])
def test_an_episodes_date_is_no_part_of_what_happened(day):
    assert _OCCASION.sub("", f"The user skipped lunch on {day}.") == "The user skipped lunch."
