"""Reading the keys that were pressed from the Hangul that a Korean input method makes of them.

The layout is the standard two-set one (KS X 5002), where each letter key gives one consonant or vowel.
"""

from __future__ import annotations

import unicodedata

_CONSONANTS = {
    "PIEUP": "q", "CIEUC": "w", "TIKEUT": "e", "KIYEOK": "r", "SIOS": "t", "MIEUM": "a", "NIEUN": "s", "IEUNG": "d",
    "RIEUL": "f", "HIEUH": "g", "KHIEUKH": "z", "THIEUTH": "x", "CHIEUCH": "c", "PHIEUPH": "v",
    "SSANGPIEUP": "Q", "SSANGCIEUC": "W", "SSANGTIKEUT": "E", "SSANGKIYEOK": "R", "SSANGSIOS": "T",
}  # fmt: skip
_VOWELS = {
    "YO": "y", "YEO": "u", "YA": "i", "AE": "o", "E": "p", "O": "h", "EO": "j", "A": "k", "I": "l", "YU": "b", "U": "n",
    "EU": "m", "YAE": "O", "YE": "P", "WA": "hk", "WAE": "ho", "OE": "hl", "WEO": "nj", "WE": "np", "WI": "nl",
    "YI": "ml",
}  # fmt: skip
_KEYS = {**_CONSONANTS, **_VOWELS}
"""The keys of each letter by its name in Unicode. A capital needs Shift."""


def keystrokes(text: str) -> str:
    """Return the keys that type a text, such as ``gksrmf`` for 한글. Other characters stand for themselves."""
    keys = []
    for character in unicodedata.normalize("NFD", text):
        name = unicodedata.name(character, "")  # Such as HANGUL JONGSEONG RIEUL-KIYEOK.
        parts = name.rpartition(" ")[2].split("-")
        is_hangul = name.startswith("HANGUL") and all(part in _KEYS for part in parts)
        keys += [_KEYS[part] for part in parts] if is_hangul else [character]
    return "".join(keys)


class Composition:
    """The syllable that an input method is composing. Each of its events repeats the keys of that syllable."""

    def __init__(self) -> None:
        self._pending = ""

    def reset(self) -> None:
        """Forget the syllable, which ends when the keyboard focus moves."""
        self._pending = ""

    def key_of(self, commit: str, preedit: str) -> str | None:
        """Return the key that has caused an event with this finished and this unfinished text.

        Returns:
            None if no single key explains it, as when a syllable is only finished, or a whole word is inserted.
        """
        before, after = self._pending, keystrokes(commit + preedit)
        self._pending = keystrokes(preedit)
        if len(after) == len(before) + 1 and after.startswith(before):
            return after[-1]
        # Some input methods make a double consonant of the same key pressed twice.
        if before[-1:].islower() and after == before[:-1] + before[-1].upper():
            return before[-1]
        return after if len(after) == 1 and after not in before[:1] else None
