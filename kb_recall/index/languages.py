"""Which language a text is in, and that language's stop words and stems. Languages go by their ISO 639-1 codes.

Stop words are Stopwords ISO's, and stems are Snowball's. Neither is loaded for an English prompt to English notes.
"""

from __future__ import annotations

import json
import os
import unicodedata
from functools import cache
from importlib.machinery import PathFinder
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from Stemmer import Stemmer

ENGLISH = "en"
# The library's English list has words that programmers search for, such as index, name, order, state and test.
ENGLISH_STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but by can could did do
    does doing during each for from had has have having he her here him his how i if in into is it its just let me
    more most my no nor not now of on once only or other our out over own please s same she should so some such t
    than that the their them then there these they this those through to too under until up us very was we were what
    when where which while who whom why will with would you your
    aren couldn didn doesn don hasn haven isn ll shouldn ve wasn weren won wouldn""".split()  # noqa: SIM905
)
# Of two languages that fit a text equally well, the earlier is taken.
_STEMMED_LATIN = ("es", "pt", "de", "fr", "it", "nl", "pl", "tr", "id", "sv", "da", "no", "fi", "cs", "ro", "hu", "ca")
OTHERS = (*_STEMMED_LATIN, "vi", "ru", "uk", "bg", "el", "ar", "fa", "he", "hi")
UNSPACED = ("zh", "ja", "ko", "th")
_STEMMERS_BY_SCRIPT = {"CYRILLIC": "ru", "GREEK": "el", "ARABIC": "ar", "DEVANAGARI": "hi"}
_UKRAINIAN_VOWELS = str.maketrans("іїє", "иие")
_UKRAINIAN_ENDINGS = {"ів": "ов", "їв": "ев", "ість": "ость", "і": "ы"}

SAMPLE_CHARS = 1000
ENOUGH_LETTERS = 6  # two short stop words, or a long one
_USUAL_ENDING = 3  # letters
_COUNTRY_CODE_LETTERS = 2  # the library's English list has de, es, la and the like
# Stop words of other languages that programmers write in English, and so are no sign of those languages.
_ALSO_IN_CODE = frozenset(
    """ai alias bare bin care cat ci col comment comparable conform cos del design die dir dom door eg email environ
    exact final fine font force go hit ide ie io lang local min mod mode multi multiple net nice np num ok op opt os
    press probable proc proto pure rare re relative sense sig sin sort start store tag tan tar todo total unique var
    vars war word""".split()  # noqa: SIM905
)
_AS_WORDS = str.maketrans("'’", "  ", '.,;:!?¿¡()"«»“”„')


def language_of(text: str) -> str:
    """The language whose stop words make up most of the text. English, if there is too little to tell by."""
    words = words_of(text[:SAMPLE_CHARS])
    to_beat = _letters(words & ENGLISH_STOP_WORDS)
    has_only_english_letters = all(word.isascii() for word in words if word.isalpha())
    if has_only_english_letters:
        to_beat = max(to_beat, ENOUGH_LETTERS - 1)
    foreign_words = words & _signs_of_other_languages()
    if _letters(foreign_words) <= to_beat:
        return ENGLISH
    letters = {language: _letters(foreign_words & stop_words(language)) for language in OTHERS}
    likeliest = max(OTHERS, key=lambda language: letters[language])
    if letters[likeliest] <= to_beat:
        return ENGLISH
    return likeliest


def words_of(text: str) -> set[str]:
    """In lower case. The `os` of `os.path` is not one."""
    return set(unicodedata.normalize("NFC", text).lower().translate(_AS_WORDS).split())


def _letters(words: set[str]) -> int:
    return sum(map(len, words))


@cache
def _signs_of_other_languages() -> frozenset[str]:
    """Their stop words, but for those that English and code have too."""
    english = {word for word in stop_words(ENGLISH) if len(word) > _COUNTRY_CODE_LETTERS}
    foreign = frozenset[str]().union(*map(stop_words, OTHERS))
    return foreign.difference(english, ENGLISH_STOP_WORDS, _ALSO_IN_CODE, "0123456789_abcdefghijklmnopqrstuvwxyz")


@cache
def stop_words(language: str) -> frozenset[str]:
    words = _stop_word_lists()[language]
    if language == "uk":  # its list lacks the commonest words, which it shares with Russian
        return stop_words("ru").union(words)
    return frozenset(words)


def are_forms_of_stop_words(words: set[str], language: str) -> bool:
    """A list has only some forms of a word, such as "wants" and not "want"."""
    return all(_is_form_of_stop_word(word, language) for word in words)


def _is_form_of_stop_word(word: str, language: str) -> bool:
    stem = without_ending(word, language)
    return any(each.startswith(stem) and len(each) <= len(stem) + _USUAL_ENDING for each in stop_words(language))


@cache
def _stop_word_lists() -> dict[str, list[str]]:
    """Read from the library's file, since importing it would add half to the time of a hook with no server."""
    library = PathFinder.find_spec("stopwordsiso")
    assert library and library.origin
    with open(os.path.join(os.path.dirname(library.origin), "stopwords-iso.json"), "rb") as file:
        lists: dict[str, list[str]] = json.load(file)
    return lists


def without_ending(word: str, language: str) -> str:
    """For a word in lower case, in a text of this language. A script other than Latin tells its own language."""
    if not word.isascii():
        script = unicodedata.name(word[0], "").partition(" ")[0]
        if script in _STEMMERS_BY_SCRIPT:
            return str(_stemmer(_STEMMERS_BY_SCRIPT[script]).stemWord(_in_russian_spelling(word)))
    if language in _STEMMED_LATIN:
        return str(_stemmer(language).stemWord(word))
    return word


def _in_russian_spelling(word: str) -> str:
    """Snowball has no Ukrainian, and its Russian takes the letters that only Ukrainian has for consonants."""
    for ending, russian in _UKRAINIAN_ENDINGS.items():
        if word.endswith(ending):
            word = word.removesuffix(ending) + russian
    return word.translate(_UKRAINIAN_VOWELS)


@cache
def _stemmer(language: str) -> Stemmer:
    from Stemmer import Stemmer

    return Stemmer(language, 0)  # with no cache, since terms have their own
