"""The words of a text that say nothing, if it is read in a language other than English."""

from __future__ import annotations

from kb_recall.index import languages, terms

# What people say to an agent, and the library's stop words lack. English has its own in `everyday_words`.
_RUSSIAN_AND_UKRAINIAN = """давай хочу хотим надо нужно попробуй продолжай почему работает сделай
    дякую ласка хочемо треба потрібно спробуй продовжуй чому немає працює зроби що"""
_TALK = {
    "de": "bitte danke einfach nochmal funktioniert klappt versuch versuche mach mache",
    "es": "favor gracias quiero sigue continúa funciona intenta haz hazlo",
    "fr": "veux voudrais faut plaît continue marche fonctionne essaie",
    "it": "favore grazie voglio vorrei continua funziona riprova",
    "nl": "alsjeblieft graag bedankt gewoon werkt probeer",
    "pl": "proszę dzięki dziękuję chcę działa spróbuj zrób",
    "pt": "favor obrigado obrigada quero continua funciona tenta",
    "ru": _RUSSIAN_AND_UKRAINIAN,
    "tr": "lütfen teşekkürler istiyorum istediğim devam çalışmıyor",
    "uk": _RUSSIAN_AND_UKRAINIAN,
}


def terms_in(text: str, language: str) -> set[str]:
    """With both English stems and that language's."""
    words = languages.words_of(text)
    empty = words & languages.stop_words(language)
    empty |= words.intersection(_TALK.get(language, "").split())
    if languages.are_forms_of_stop_words(words - empty, language):
        empty = words
    joined = " ".join(empty)
    return {*terms.of_text(joined), *terms.of_text(joined, language)}


def unspaced_pairs_in(text: str) -> set[str]:
    """Those of its stop words, which in Thai are seldom as short as one pair."""
    found = [word for language in languages.UNSPACED for word in languages.stop_words(language) if word in text]
    return set(filter(terms.is_pair, terms.of_text(" ".join(found))))
