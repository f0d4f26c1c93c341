"""A roll's photo, marked as the roll now stands, so that a corrected die shows its corrected value."""

from collections.abc import Callable

from station.recordings.marking import jpeg, marked
from station.table.records import Roll, RolledBowl
from vision.dice.values import Die
from vision.images import ImageError, decode_image
from vision.spheres.marks import mark_bowl
from vision.spheres.values import BowlReading, SeenContact, Sphere, certainly


def marked_photo(roll: Roll, load: Callable[[str], bytes | None]) -> bytes | None:
    """Of several throws, the one with the most dice. None if it has no photo that `load` will give."""
    names = [photo.name for photo in reversed(roll.photos)]
    name = max(names, key=lambda name: sum(die.photo == name for die in roll.dice), default=None)
    if name is None or (stored := load(name)) is None:
        return None
    try:
        image = decode_image(stored)
    except ImageError:  # recordings are not synced to disk, so a power cut may leave half of one
        return None
    if roll.bowl and roll.bowl.photo == name:
        return jpeg(mark_bowl(image, _as_reading(roll.bowl)))
    dice = [
        Die(die.kind, die.value, "other", die.box, 1.0, face=die.face)
        for die in roll.dice
        if die.photo == name and die.box
    ]
    return jpeg(marked(image, dice))


def _as_reading(bowl: RolledBowl) -> BowlReading:
    spheres = [Sphere(each.owner, each.centre, each.radius) for each in bowl.spheres if each.centre and each.radius]
    if len(spheres) < len(bowl.spheres):
        return BowlReading()
    contacts = []
    for each in bowl.contacts:
        (ax, ay), (bx, by) = spheres[each.a].centre, spheres[each.b].centre
        paints = certainly(each.a_colour), certainly(each.b_colour)
        contacts.append(SeenContact(each.a, each.b, *paints, ((ax + bx) / 2, (ay + by) / 2)))
    return BowlReading(tuple(spheres), tuple(contacts))
