"""Search terms. They are stored, so a change here needs a higher `KEYS_VERSION`."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

from memtend.language.lexicon.verbs import BASE_FORM

# Scripts written without spaces are searched by single characters and by pairs of them.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_EMOJI = "\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff"
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # \w leaves out their vowel signs
_TERM = re.compile(f"([{_UNSPACED}]+)|([{_EMOJI}]|(?:[^\\W_{_UNSPACED}]|[{_INDIC}])+)")
_ACCENTS = re.compile("[\u0300-\u036f]")
_MAX_TERM = 64
_MAX_QUERY_TERMS = 256
_STOP = frozenset(
    """a an the and or but if of at by for with about to from in on into as than that this these those
    i me my we our you your he him his she her it its they them their s t d m re ve ll
    is am are was were be been being do does did have has had would could should
    what which who whom whose when where why how so there""".split()
)
_stemmer = Stemmer.Stemmer("english", 0)
_stemming = threading.Lock()


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    with _stemming:  # a stemmer keeps state while it works
        return str(_stemmer.stemWord(BASE_FORM.get(word, word)))


def terms(text: str) -> list[str]:
    """The terms to index, common words included."""
    return [stem(word) for word in _words(text)]


def query_terms(query: str) -> list[str]:
    """The distinct terms to look for; common words count only if there is nothing else."""
    return list(dict.fromkeys(map(stem, telling_words(query) or _words(query))))[:_MAX_QUERY_TERMS]


def telling_words(text: str) -> list[str]:
    return [word for word in dict.fromkeys(_words(text)) if word not in _STOP]


def _words(text: str) -> list[str]:
    text = text.casefold()
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    words: list[str] = []
    for run, word in _TERM.findall(text):
        if word:
            words.append(word[:_MAX_TERM])
        else:
            words += [*run, *(run[i : i + 2] for i in range(len(run) - 1))]
    return words
