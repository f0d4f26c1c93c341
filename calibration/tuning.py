"""When, during a guided calibration, the camera is let go, locked afresh, or returned to its old settings."""

import math
from collections.abc import Mapping

from calibration.controls import CameraControls, CameraLocker
from calibration.sheet import SheetMeasure


class Tuning:
    """With no camera to adjust, as for a video, the old settings stand and always count as locked."""

    def __init__(self, camera: CameraControls | None, old_settings: Mapping[str, float]):
        self._camera, self._old_settings = camera, old_settings
        self._had_old = bool(camera and old_settings and camera.locked_settings() == old_settings)
        self._locker: CameraLocker | None = None
        self._locked_on: SheetMeasure | None = None
        self._restored = False
        self.field_of_view_deg = camera.field_of_view_deg if camera else None

    @property
    def locked(self) -> bool:
        if self._locker:
            return self._locker.locked
        return self._camera is None or (self._restored and self._camera.settled())

    @property
    def settings(self) -> Mapping[str, float]:
        return self._camera.locked_settings() if self._camera else self._old_settings

    def let_go(self) -> None:
        self._locker, self._locked_on, self._restored = None, None, False
        if self._camera:
            self._camera.start_automatic()

    def restore(self) -> None:
        self._locker, self._locked_on, self._restored = None, None, True
        if self._camera:
            self._camera.lock(self._old_settings)

    def follow_card(self, sheet: SheetMeasure | None, scene_changed: bool) -> None:
        """Call with each still frame while the card is wanted."""
        if self._camera is None:
            return
        if sheet is None:
            if scene_changed and self._locker is None:
                self.let_go()  # the card may be there, but too far out of focus to be found
        elif self._locker is None or (self._locked_on and _rig_changed(self._locked_on, sheet)):
            self._locker, self._locked_on = CameraLocker(self._camera), None
        elif self._locker.locked and self._locked_on is None:
            self._locked_on = sheet

    def do_without_card(self, keep_old: bool) -> None:
        """The old settings are best while they hold, since taught dice and spheres were seen with them."""
        if keep_old and self._had_old:
            self.restore()
        elif self._camera and self._locker is None:
            self._locker = CameraLocker(self._camera)

    def advance(self, mean_level: float, sheet: SheetMeasure | None) -> None:
        """Call with every frame."""
        if self._locker:
            self._locker.advance(mean_level, sheet.paper_rgb if sheet else None)


def _rig_changed(then: SheetMeasure, now: SheetMeasure) -> bool:
    """Whether the person has taken our advice, and changed the light or the camera's height."""
    relit = any(abs(before - after) > 20 for before, after in zip(then.paper_rgb, now.paper_rgb, strict=True))
    return relit or not math.isclose(then.px_per_mm, now.px_per_mm, rel_tol=0.04)
