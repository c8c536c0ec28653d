"""The rules read any text without failing, and read equal values as equal."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memtend.compare.questions import Questions
from memtend.compare.relate import relate
from memtend.compare.relation import Said
from memtend.language.index import index
from memtend.language.reading import Reading
from memtend.language.words import split
from memtend.records.settings import Policy

PIECES = """I user my 's the a is are was has been does not no longer now moved switched replaced renamed from to with
by in at on for as of and but , . : = ( ) ? lives works uses prefers likes stopped sold gave up took over got started
job instead used over new again Anna Ben Oslo NYC Vim Emacs manager timeout port 5 two $30 9am 3.10 March Monday
daily enabled off kg since correction said that they we 好 🙂""".split()
sentences = st.lists(st.sampled_from(PIECES), min_size=1, max_size=9).map(" ".join)
quick = settings(max_examples=800, derandomize=True, deadline=None, database=None)


@st.composite
def similar_sentences(draw):
    words = draw(sentences).split()
    start = draw(st.integers(0, len(words)))
    other = [*words[:start], *draw(st.lists(st.sampled_from(PIECES), max_size=3)), *words[start + 1 :]]
    return " ".join(words), " ".join(other or words)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("two weeks", "14 days"),
        ("3 March 2026", "March 3rd, 2026"),
        ("2026-03-03", "3rd of Mar 2026"),
        ("9:30 pm", "21:30"),
        ("$1.5M", "1,500,000 dollars"),
        ("twenty five percent", "25%"),
        ("a 15-minute walk", "a 900 s walk"),
        ("v1.7.5", "1.7.5"),
        ("can't", "can not"),
        ("my mum", "user's mother"),
    ],
)
def test_two_spellings_of_one_value(one, other):
    assert [(word.stem, word.unit) for word in split(one)] == [(word.stem, word.unit) for word in split(other)]


@pytest.mark.parametrize(
    ("text", "for_judge"),
    [
        ("Lives in Paris", "The user lives in Paris."),
        ("Allergic to nuts", "The user is allergic to nuts."),
        ("I usually study with my sister.", "The user usually studies with the user's sister."),
        ("Deploys happen on Fridays", "Deploys happen on Fridays."),
    ],
)
def test_the_judge_reads_every_note_as_a_sentence_about_the_user(text, for_judge):
    assert Reading(text).for_judge == for_judge


@quick
@given(similar_sentences())
def test_no_note_ends_itself_and_none_both_covers_and_ends_another(pair):
    one, other = map(Said, pair)
    itself, both = relate([(one, one), (one, other)], Questions(Policy(), cosine=lambda *texts: 1))
    assert itself.covers.certain and not itself.ends
    assert not (both.ends and (both.covers or both.covered))


@settings(quick, max_examples=500)
@given(st.one_of(st.text(min_size=1), sentences).filter(str.strip))
def test_spacing_at_the_ends_changes_no_key(text):
    assert index(f" {text}\n") == index(text)
