"""The dice that a table owns, as its sure readings and its answers have shown them. The same few come back all evening.

Only a die that was sure without this knowledge adds to it, so a guess never becomes its own evidence.
"""

import base64
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from vision.dice.faces import FEATURES, KIND_OF_RESULT, RESULTS
from vision.dice.resemblance import KNOWN_ODDS, same_face_odds, same_plastic
from vision.dice.values import FACES, STEADY_PHOTOS, Die, KnownDice, KnownFace, TaughtFace
from vision.network import fingerprint
from vision.pixels import Array, Rgb

MOST_FACES, _MOST_OF_ONE_FACE = 200, 3
_MOST_BACKWARDS = 9.0  # in log odds: a camera that is swapped for one with a mirror is noticed in a few numerals
# How many times likelier a result can become: for its kind being on the table at all, for its kind having been seen
# in this plastic and at this size, and for a face like this one having shown it.
_ON_THE_TABLE, _IN_THIS_PLASTIC, _THIS_FACE = 2.0, 14.0, 3.0
_SAME_SIZE, _ANY_SIZE = 0.15, 0.4  # in log size, and what is left beyond that, since a phone comes nearer and goes away
_NO_ROOM_FOR_AN_EMBLEM = 0.1
_FACES_OF_KIND = np.bincount(KIND_OF_RESULT)


def packed(features: Array) -> bytes:
    return bytes(np.round(features * 127).astype(np.int8))


def with_dice(known: KnownDice, dice: Iterable[Die]) -> KnownDice:
    """With what one more throw showed. A large pool does not crowd the other dice out."""
    dice, counts, kept = list(dice), Counter[tuple[str, int, str]](), []
    for face in reversed([*known.faces, *(die.proof for die in dice if die.proof)]):
        counts[face.kind, face.value, face.colour] += 1
        if counts[face.kind, face.value, face.colour] <= _MOST_OF_ONE_FACE:
            kept.append(face)
    backwards = known.backwards + sum(die.backwards for die in dice)
    return KnownDice(tuple(reversed(kept[:MOST_FACES])), min(max(backwards, -_MOST_BACKWARDS), _MOST_BACKWARDS))


def with_photo(known: KnownDice, dice: Sequence[Die]) -> KnownDice:
    """The same for a throw of every die in its picture, whose count says how many the next picture may hold."""
    return replace(with_dice(known, dice), counts=(*known.counts, len(dice))[-STEADY_PHOTOS:])


class Familiarity:
    """What some known faces say about a new one. Of a lesson only the kind counts here: `Likeness` has its face."""

    def __init__(self, faces: Sequence[KnownFace], taught: Sequence[TaughtFace] = ()) -> None:
        self._results = np.array([RESULTS.index((face.kind, face.value)) for face in faces], int)
        self._rgb = np.array([face.rgb for face in faces]).reshape(-1, 3)
        self._sizes = np.array([face.size for face in faces])
        self._features = np.frombuffer(b"".join(face.features for face in faces), np.int8).reshape(-1, FEATURES) / 127
        self._taught_kinds = np.array([list(FACES).index(face.kind) for face in taught], int)
        self._taught_rgb = np.array([face.rgb for face in taught]).reshape(-1, 3)

    def odds(self, rgb: Rgb, size: float, features: Array, without: int | None = None) -> Array:
        """How much likelier each result is, and last an emblem. `without` is the die's own place among the faces."""
        others = np.arange(len(self._sizes)) != without
        plastic, kinds = same_plastic(self._rgb, rgb) * others, KIND_OF_RESULT[self._results]
        sized = _ANY_SIZE + (1 - _ANY_SIZE) * np.exp(-((np.log(self._sizes / size) / _SAME_SIZE) ** 2))
        on_table = np.bincount(np.append(kinds[others], self._taught_kinds), minlength=len(FACES))
        weights = np.append(plastic * sized, _ANY_SIZE * same_plastic(self._taught_rgb, rgb))
        alike = np.bincount(np.append(kinds, self._taught_kinds), weights, len(FACES))
        by_kind = 1 + _ON_THE_TABLE * on_table / (on_table + 2) + _IN_THIS_PLASTIC * alike / (alike + 1)
        marked = np.bincount(self._results, plastic * same_face_odds(self._features @ features), len(RESULTS))
        # An emblem stands in place of a number, so a die that has shown all its numbers has none.
        shown = np.bincount(KIND_OF_RESULT, np.bincount(self._results, plastic, len(RESULTS)) > 0.5)
        emblem = (by_kind * np.where(shown == _FACES_OF_KIND, _NO_ROOM_FOR_AN_EMBLEM, 1)).max()
        return np.append(by_kind[KIND_OF_RESULT] * (1 + _THIS_FACE * marked / (marked + 10 * KNOWN_ODDS)), emblem)

    def knows(self, rgb: Rgb, features: Array) -> bool:
        """Whether it is one of the faces."""
        return bool(same_plastic(self._rgb, rgb) @ same_face_odds(self._features @ features) > 10 * KNOWN_ODDS)


def known_to_json(known: KnownDice) -> dict[str, Any]:
    faces = [[f.kind, f.value, f.colour, f.rgb, f.size, base64.b64encode(f.features).decode()] for f in known.faces]
    return {"faces": faces, "backwards": known.backwards, "counts": known.counts, "models": fingerprint()}


def known_from_json(fields: dict[str, Any]) -> KnownDice:
    """Raises ValueError, LookupError or TypeError over what `known_to_json` cannot have made."""

    def face(kind: str, value: int, colour: str, rgb: Any, size: float, features: str) -> KnownFace:
        (red, green, blue), unpacked = map(int, rgb), base64.b64decode(features)
        if value not in FACES[kind] or not 0 < size < 100 or len(unpacked) != FEATURES:
            raise ValueError("a known die is one that no camera can have seen")
        return KnownFace(kind, value, str(colour), (red, green, blue), size, unpacked)

    rows = fields["faces"][-MOST_FACES:] if fields["models"] == fingerprint() else ()  # or its features mean nothing
    return KnownDice(tuple(face(*row) for row in rows), float(fields["backwards"]), tuple(map(int, fields["counts"])))
