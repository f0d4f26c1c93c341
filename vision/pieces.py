"""The faces of the dice and the paints of the spheres. It imports nothing, so that the games' rules can share it."""

FACES: dict[str, tuple[int, ...]] = {
    "d4": tuple(range(1, 5)),
    "d6": tuple(range(1, 7)),
    "d8": tuple(range(1, 9)),
    "d10": tuple(range(1, 11)),  # a printed 0 is 10
    "d%": tuple(range(0, 100, 10)),
    "d12": tuple(range(1, 13)),
    "d20": tuple(range(1, 21)),
    "dF": (-1, 0, 1),  # a Fate die: minus, blank and plus
}
PAINTS = ("neutral", "red", "black")  # the order of every triple of chances, shares or colours
LONGEST_FACE_NAME = 40


def face_named(text: str) -> str:
    """A face's name as it is kept: in lower case, with + between its symbols. Raises ValueError over a bad one."""
    parts = [" ".join(part.lower().split()) for part in text.split("+")]
    name = "+".join(parts)
    if not all(parts) or len(name) > LONGEST_FACE_NAME or not name.isprintable():
        raise ValueError(f"a face's name must be 1 to {LONGEST_FACE_NAME} letters, such as skull or success+advantage")
    return name
