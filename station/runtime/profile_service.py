"""Keeps the running station's profile current: reloads it when it changes, and notices when it no longer fits."""

import contextlib
import hashlib
import time
from pathlib import Path
from typing import Any

from calibration.drift import Drift, check_drift
from calibration.errors import ProfileError
from calibration.learned_camera import LearnedCamera, save_learned_camera
from firmware.frames import Frame
from station.recordings.marking import jpeg
from station.runtime.readers import Readers
from station.runtime.status import StatusService
from station.tracking.events import TrayThrow
from vision.dice.values import MIRRORED
from vision.spheres.maps.globe import Globe
from vision.spheres.marks import globe_picture
from vision.spheres.values import METHODS, PAINTS, TaughtSphere

DRIFT_EVERY_S, SUSPICIOUS_EVERY_S = 5.0, 2.0


class ProfileService:
    def __init__(self, folder: Path, readers: Readers, status: StatusService) -> None:
        self.folder, self.readers, self._status = folder, readers, status
        self.sphere_warnings: dict[str, list[str]] = {}  # by the id of its map, for those taught since the start
        self.reload()

    def reload(self) -> None:
        self.readers.reload()
        self._suspicious, self._drift_due_s = False, 0.0
        self._status.warn("drift", None)
        self._list_spheres()

    def reload_spheres(self) -> None:
        self.readers.reload_bowl()
        self._list_spheres()

    def sphere_map(self, wanted: str) -> bytes | None:
        sphere = next((each for each in self.readers.bowl_hints.taught if map_id(each) == wanted), None)
        return jpeg(globe_picture(Globe.unpacked(sphere.paint), sphere.rgb)) if sphere else None

    def _list_spheres(self) -> None:
        self._status.update(spheres=[self._listed(sphere) for sphere in self.readers.bowl_hints.taught])

    def _listed(self, sphere: TaughtSphere) -> dict[str, Any]:
        shares = zip(PAINTS, sphere.shares, strict=True)
        return {
            "name": sphere.name,
            "owner": sphere.owner,
            "number": sphere.name.rpartition("-")[2],
            "rgb": [int(level) for level in sphere.rgb],
            "shares": {METHODS[paint].lower(): round(float(share), 3) for paint, share in shares},
            "map": f"/api/sphere-maps/{map_id(sphere)}.jpg",
            "warnings": self.sphere_warnings.get(map_id(sphere), []),
        }

    def watch_for_drift(self, frame: Frame) -> None:
        """Now and then, since a tray that has moved out of its outline gives no throws to check by."""
        if self._status.current.demo or time.monotonic() < self._drift_due_s:
            return
        drift, moved = check_drift(self.readers.profile, frame.full), self.readers.learned_camera.has_moved(frame.full)
        # It must be seen twice running: once may be a sleeve over the lens, or an exposure that has yet to settle.
        shown = drift if self._suspicious else Drift()
        if moved and self._suspicious:
            self.readers.learned_camera = LearnedCamera()
            self._save_camera()
        self._suspicious = bool(drift.warnings) or moved
        self.readers.note_drift(shown.moved)
        self._status.warn("drift", " ".join(shown.warnings) or None)
        self._drift_due_s = time.monotonic() + (SUSPICIOUS_EVERY_S if self._suspicious else DRIFT_EVERY_S)

    def learn_camera(self, throw: TrayThrow) -> None:
        if not self._status.current.demo:
            self.readers.learn_camera(throw)
            self._status.warn("mirror", MIRRORED if self.readers.known_dice.mirrored else None)
            self._save_camera()

    def _save_camera(self) -> None:
        with contextlib.suppress(ProfileError):  # with a full disk or a read-only profile, it lasts until a restart
            save_learned_camera(self.folder, self.readers.learned_camera)
            self._status.warn("learned camera", None)


def map_id(sphere: TaughtSphere) -> str:
    """A name is free again once its sphere is forgotten, so a browser could show the wrong map from its cache."""
    return hashlib.sha256(sphere.name.encode() + sphere.paint.tobytes()).hexdigest()[:16]
