"""Reads the photos that players send. They are from other cameras, so nothing of the rig's geometry is used or learned.

It has readers of its own, so a throw in the tray never waits for a photo.
"""

import contextlib
import hashlib
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import IO

from station.games import Bowl, Throw
from station.history.database import HistoryError
from station.history.store import History
from station.recordings.marking import jpeg, marked
from station.recordings.store import Recordings
from station.runtime.events import EventBus, PhotoTaken
from station.runtime.readers import Readers
from station.runtime.storage import Storage
from station.runtime.table_service import TableService
from station.table.answers import photos
from station.table.model.audience import Audience
from station.table.model.transaction import Transaction
from station.table.records import Photo, Roll
from station.table.refusal import UNTIMELY, Refusal
from station.table.rolls import plays
from station.table.wanted.turns import Turn
from station.tracking.events import BowlRest, TrayThrow
from station.tracking.memory import give_back_memory
from station.views.awaiting import any_kind_will_do
from vision.dice.known_dice import with_photo
from vision.dice.values import DiceHints, DiceReading, Doubt, KnownDice
from vision.images import ImageError, decode_image
from vision.pixels import Image
from vision.spheres.marks import mark_bowl

LONG_SIDE_PX = 2000  # just under half of a 12-megapixel photo's, which a JPEG gives at a fraction of the cost
NOT_KEPT = "0"  # names no recording, for a roll that is photographed although the disk would not take its photo
SENT_BEFORE = "that photo has been counted already; throw again, and take a new one"


class PhotoService:
    """Any thread may call it. Photos are read one at a time."""

    def __init__(
        self,
        rig: Readers,
        own: Readers,
        table: TableService,
        history: History,
        storage: Storage,
        recordings: Recordings,
        events: EventBus,
        wait_for_lessons: Callable[[], None],
    ) -> None:
        """`rig` gives the taught dice and spheres, and `own` does the reading."""
        self._rig, self._own, self._table, self._history = rig, own, table, history
        self._storage, self._recordings, self._events = storage, recordings, events
        self._lock, self._wait_for_lessons = threading.Lock(), wait_for_lessons
        self._known = dict[str, KnownDice]()  # by the sender's name: what their photos have shown of their dice

    def submit(self, data: bytes | IO[bytes], player: str | None, actor: Audience) -> tuple[Roll, ...]:
        """Returns the revisions that it made. Raises Refusal, having changed nothing."""
        with self._lock, contextlib.ExitStack() as afterwards:
            afterwards.callback(give_back_memory)
            try:
                image = decode_image(data, "the photo", LONG_SIDE_PX)
            except ImageError as error:
                raise Refusal(str(error)) from error
            # Of the pixels, since a phone may change a file's notes on the way. No command's id is written so.
            photo_id = "photo " + hashlib.sha256(image.data).hexdigest()[:32]
            with contextlib.suppress(HistoryError):  # which the transaction reports
                if self._history.has_seen(photo_id):
                    raise Refusal(SENT_BEFORE, UNTIMELY)
            turn = photos.turn_of(self._table.snapshot.state, player, actor)
            act: Callable[[Transaction], None]
            picture: Callable[[], Image]
            sender = (player or "").casefold()
            known = self._known.get(sender, KnownDice())
            if isinstance(turn.need, Bowl):
                count = turn.need.spheres_a + turn.need.spheres_b
                spheres = self._own.read_photographed_bowl(image, count, self._rig.bowl_hints)
                photo = self._record(BowlRest(0, 0.0, image), spheres.to_json())
                act = partial(photos.rest, name=player, reading=spheres, photo=photo)
                picture = partial(mark_bowl, image, spheres)
            else:
                seen, hints = self._read_dice(image, turn, known)
                known = with_photo(known, seen.dice)
                throw = TrayThrow(0, 0.0, image, hints=hints, ms=seen.ms, dice=seen.dice, unexplained=seen.unexplained)
                photo = self._record(throw)
                act = partial(photos.land, name=player, reading=seen, photo=photo)
                picture = partial(marked, image, seen.dice, seen.unexplained)
            try:
                change = self._table.transact(act, photo_id, actor)
                if change is None:
                    raise Refusal(SENT_BEFORE, UNTIMELY)
            except ValueError as error:
                self._recordings.discard(photo.name)  # it may show secret dice, and no roll would keep it hidden
                raise error if isinstance(error, Refusal) else Refusal(str(error)) from None
            self._known[sender] = known
            if photo.name != NOT_KEPT:
                self._events.publish(PhotoTaken(photo.name, lambda: jpeg(picture())))
            return change.rolls

    def _read_dice(self, image: Image, turn: Turn, known: KnownDice) -> tuple[DiceReading, DiceHints]:
        self._wait_for_lessons()  # or an emblem that has just been answered for would be asked about again
        plain = hints = DiceHints(taught=self._rig.taught_faces, known=known)
        if isinstance(turn.need, Throw) and turn.need.dice:
            count = sum(group.count for group in plays.missing(turn.pile, turn.need))
            hints = replace(plain, kinds=frozenset(turn.need.kinds), count=count or None)
        reading = self._own.read_dice(image, hints)
        doubted = any(die.doubt is Doubt.OTHER_KIND for die in reading.dice)
        if doubted and any_kind_will_do(self._table.snapshot.state, turn.play, len(reading.dice)):
            return self._own.read_dice(image, plain), plain
        return reading, hints

    def _record(self, event: TrayThrow | BowlRest, reading_json: dict[str, object] | None = None) -> Photo:
        height, width = event.image.shape[:2]
        kept = self._storage.record(event, reading_json, photographed=True)
        return Photo(name=kept.name if kept else NOT_KEPT, width=width, height=height, photographed=True)
