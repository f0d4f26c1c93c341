"""How a set of models reads the photographs that were kept out of its training."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from vision.dice.reader import DiceReader
from vision.images import load_image
from vision.training.dice.photos import Photo


def score(photos: Iterable[Photo], models: Path) -> dict[str, dict[str, int]]:
    """Counts of photographs, for each source and for its d4 apart. Each is read alone, with no hints."""
    reader, counts = DiceReader(models), defaultdict[str, Counter[str]](Counter)
    for photo in photos:
        if photo.labels.get("ignore"):  # nobody knows what its throw was
            continue
        reading, dice = reader.read(load_image(photo.path)), photo.labels["dice"]
        exact = sorted((die.kind, die.value) for die in reading.dice) == sorted((d["kind"], d["value"]) for d in dice)
        row = photo.path.parent.name + (", d4" if any(die["kind"] == "d4" for die in dice) else "")
        counts[row].update(photos=1, exact=exact, wrong_while_sure=reading.sure and not exact, asked=not reading.sure)
    return {row: {name: int(count) for name, count in counts[row].items()} for row in sorted(counts)}
