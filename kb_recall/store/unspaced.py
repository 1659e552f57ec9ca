"""Scripts in which a space does not end each word."""

_THAI_AND_LAO = ("\u0e00", "\u0eff")
_KANA_HAN_AND_HANGUL = ("\u3040", "\ud7a3")
_RARE_HAN = ("\U00020000", "\U0003ffff")
_RANGES = "".join(f"{first}-{last}" for first, last in (_THAI_AND_LAO, _KANA_HAN_AND_HANGUL, _RARE_HAN))
# A word, or one character of these scripts. It is left as text, since such wide ranges are slow to compile.
WORD_OR_CHARACTER = rf"[{_RANGES}]|[^\W{_RANGES}]+"


def is_unspaced(character: str) -> bool:
    if _is_within(character, _KANA_HAN_AND_HANGUL):
        return character.isalpha()  # there are signs among them
    return _is_within(character, _THAI_AND_LAO) or _is_within(character, _RARE_HAN)


def _is_within(character: str, ends: tuple[str, str]) -> bool:
    return ends[0] <= character <= ends[1]
