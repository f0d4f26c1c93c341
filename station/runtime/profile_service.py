"""Keeps the running station's profile current: reloads it when it changes, and notices when it no longer fits."""

import hashlib
import time
from pathlib import Path
from typing import Any

from calibration.drift import Drift, check_drift
from firmware.frames import Frame
from station.recordings.marking import jpeg
from station.runtime.readers import Readers
from station.runtime.status import StatusService
from vision.spheres.globe import Globe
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
        self._status.update(spheres=[self._listed(sphere) for sphere in self.readers.bowl_hints.taught])

    def sphere_map(self, wanted: str) -> bytes | None:
        sphere = next((each for each in self.readers.bowl_hints.taught if map_id(each) == wanted), None)
        return jpeg(globe_picture(Globe.unpacked(sphere.paint), sphere.rgb)) if sphere else None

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
        profile = self.readers.profile
        if self._status.current.demo or not profile.frame_size_px or time.monotonic() < self._drift_due_s:
            return
        drift = check_drift(profile, frame.full)
        # It must be seen twice running: once may be a sleeve over the lens, or an exposure that has yet to settle.
        shown = drift if self._suspicious else Drift()
        self._suspicious = bool(drift.warnings)
        self.readers.note_drift(shown.moved)
        self._status.warn("drift", " ".join(shown.warnings) or None)
        self._drift_due_s = time.monotonic() + (SUSPICIOUS_EVERY_S if self._suspicious else DRIFT_EVERY_S)


def map_id(sphere: TaughtSphere) -> str:
    """A name is free again once its sphere is forgotten, so a browser could show the wrong map from its cache."""
    return hashlib.sha256(sphere.name.encode() + sphere.paint.tobytes()).hexdigest()[:16]
