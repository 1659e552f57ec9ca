import random
from typing import NamedTuple

import pytest
import stopwordsiso

from kb_recall.index import languages, terms


class Sample(NamedTuple):
    note: str
    chatty_note: str  # it has the words of the filler
    filler: list[str]
    inflected_prompt: str = ""
    inflected_word: str = ""


SAMPLES = {
    "de": Sample(
        "Rechnungen für Kunden werden nachts erzeugt",
        "Das ist nicht, was ich will, und es geht noch immer nicht: bitte einmal neu laden",
        ["Das ist nicht, was ich will", "es geht immer noch nicht", "Bitte noch einmal"],
        "Wann wird die Rechnung des Kundens erzeugt?",
        "Rechnung",
    ),
    "es": Sample(
        "Los reembolsos parciales se redondean a la baja",
        "Eso no es lo que quiero, pero todavía se hace otra vez así",
        ["Eso no es lo que quiero", "no, no es lo que quiero, gracias", "hazlo otra vez", "todavía no es así"],
        "¿Cómo hay que redondear un reembolso parcial?",
        "redondear",
    ),
    "fr": Sample(
        "Les remboursements partiels sont arrondis vers le bas",
        "Ce n'est pas ce que je veux, mais c'est encore très bien",
        ["Ce n'est pas ce que je veux", "ce que je veux", "c'est très bien, merci"],
        "Pourquoi faut-il arrondir pour rembourser ?",
        "arrondir",
    ),
    "pt": Sample(
        "As notificações de cobrança são enviadas à noite",
        "Não é isso que eu quero, mas ainda está muito bom",
        ["Não é isso que eu quero", "ainda não está bom"],
        "Quando enviamos a notificação das cobranças?",
        "enviamos",
    ),
    "ru": Sample(
        "Частичный возврат платежа округляется вниз",
        "Это не то, что я хочу, но всё равно попробуй ещё раз",
        ["Это не то, что я хочу", "попробуй ещё раз", "всё равно не то"],
        "Как округлять частичные возвраты платежей?",
        "частичных",
    ),
    "it": Sample(
        "I rimborsi sono lenti", "Non è quello che voglio, ma va bene", ["Non è quello che voglio", "va bene"]
    ),
    "nl": Sample("Facturen zijn traag", "Dat is niet wat ik wil, maar het kan", ["Dat is niet wat ik wil"]),
    "pl": Sample("Faktury są wolne", "To nie jest to, czego chcę, ale dobrze", ["To nie jest to, czego chcę"]),
    "tr": Sample("Faturalar çok yavaş", "İstediğim bu değil ama bir daha dene", ["İstediğim bu değil"]),
    "uk": Sample(
        "Кольори зникають у журналах збірки",
        "Це не те, що я хочу, але так",
        ["Це не те, що я хочу"],
        "чому в журналі збірки немає кольорів?",
        "кольорів",
    ),
    "zh": Sample("退款重试必须幂等", "这不是我想要的，但是可以继续", ["这不是我想要的", "可以，继续"]),
    "ko": Sample(
        "만료 시간은 초 단위입니다",
        "그건 제가 원하는 게 아닙니다 감사합니다",
        ["그건 제가 원하는 게 아니에요", "감사합니다"],
    ),
    "th": Sample("การคืนเงินบางส่วนจะปัดเศษลง", "ต้องปัดเศษครั้งเดียวตอนท้าย", ["ลองอีกครั้ง"]),
    "ja": Sample("有効期限は秒単位です", "それは私が欲しいものではありません", ["それは私が欲しいものではありません"]),
}
NOTE, CHATTY_NOTE = "aaaa0001", "aaaa0002"


def write_notes(person, *texts):
    entries = [f"- **2026-01-05** [id:aaaa{number:04}]: {text}\n" for number, text in enumerate(texts, 1)]
    person.write(person.kb / "earlier" / "memories-ben.md", "".join(entries))


def brought(person, prompt):
    return [each["id"] for each in person.json("explain", "--prompt", prompt)["delivered"]]


@pytest.mark.parametrize("language", SAMPLES)
def test_filler_brings_nothing_and_inflected_words_are_found(ana, language):
    sample = SAMPLES[language]
    write_notes(ana, sample.note, sample.chatty_note)
    ana.opening("one")
    for filler in sample.filler:
        assert "[id:" not in ana.prompt(filler).context, filler
    if sample.inflected_prompt:
        assert brought(ana, sample.inflected_prompt) == [NOTE]
        assert NOTE in ana.recall("search", sample.inflected_word)


@pytest.mark.parametrize(
    ("note", "one_word", "two_words"),
    [
        ("全角文字があるとヘルプの桁がずれる", "ヘルプを見せて", "ヘルプの桁がずれるのはなぜ？"),
        ("用户头像上传以后数据库不会刷新", "数据库是什么", "上传头像后还是旧的"),
        ("자동완성 스크립트는 설치 후에 생성한다", "스크립트를 실행해", "스크립트 설치"),
    ],
)
def test_without_spaces_a_match_takes_two_words_too(ana, note, one_word, two_words):
    write_notes(ana, note)
    assert brought(ana, one_word) == []
    assert brought(ana, two_words) == [NOTE]


def test_words_that_stand_apart_in_a_russian_prompt_name_no_subject(ana):
    write_notes(ana, "Пароли в аргументах остаются в истории оболочки")
    assert brought(ana, "Добавь в доклад историю компании и пару аргументов") == []


def test_another_languages_stop_words_count_in_english(ana):
    write_notes(ana, "Workers die if the war is in bin", "Sort by os and net", SAMPLES["de"].note, SAMPLES["pt"].note)
    assert brought(ana, "war in bin: die?") == [NOTE]
    assert brought(ana, "sort os net") == ["aaaa0002"]


def test_an_english_query_finds_the_english_words_of_a_german_note(ana):
    write_notes(ana, "Der Server muss vor dem Timeout neu gestartet werden", "The server logs in UTC")
    found = ana.recall("search", "server")
    assert NOTE in found
    assert "aaaa0002" in found


def test_the_stop_words_are_those_that_the_library_gives():
    for language in (*languages.OTHERS, *languages.UNSPACED):
        assert languages.stop_words(language) >= stopwordsiso.stopwords(language)


def test_any_text_has_as_many_terms_in_one_language_as_in_another():
    choices = random.Random(1).choices
    for _ in range(300):
        text = "".join(choices("aeinsT  _-'.é\u0301ßİйΩبक退の1\ud800", k=30))
        for language in languages.OTHERS:
            assert len(" ".join(terms.of_text(text, language)).split()) == len(terms.of_text(text)), text
