"""What calibration needs of a camera, and the steps that take it from automatic to locked."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import Protocol

from vision.pixels import Rgb

PAPER_LEVEL = 205  # white dice keep their detail, with room above for a brighter spot
GAMMA = 2.2  # pixel values grow as light to the power 1 / GAMMA
MAX_TRIMS = 6


class CameraControls(Protocol):
    """No method waits for the camera: a change shows in later frames, and `settled` says when."""

    @property
    def field_of_view_deg(self) -> float | None:
        """Across the frame's width, if the lens is known."""

    def start_automatic(self) -> None:
        """Let exposure and white balance follow the scene, and focus once."""

    def settled(self) -> bool: ...

    def freeze(self) -> None:
        """Lock the settings where the automatics left them."""

    def trim(self, brightness: float, red: float, blue: float) -> None:
        """Multiply the locked exposure and colour gains, in linear light."""

    def locked_settings(self) -> Mapping[str, float]: ...

    def lock(self, settings: Mapping[str, float]) -> None:
        """Return to settings from `locked_settings`; with none, to automatic."""


class _Phase(Enum):
    FOCUSING = auto()
    TRIMMING = auto()
    LOCKED = auto()


class CameraLocker:
    """Lets the automatics settle, locks them, then trims until white paper looks white."""

    def __init__(self, camera: CameraControls):
        self._camera = camera
        self._phase = _Phase.FOCUSING
        self._trims = 0
        self._automatic_level = 0.0
        self._was_settled = False
        camera.start_automatic()

    @property
    def locked(self) -> bool:
        return self._phase is _Phase.LOCKED

    def advance(self, mean_level: float, paper_rgb: Rgb | None) -> None:
        """Call once a frame, with its mean pixel value, and the paper's colour if there is paper in view."""
        # The frame in hand may be older than the camera's answer, so act on the one after.
        frame_is_settled, self._was_settled = self._was_settled, self._camera.settled()
        if self.locked or not frame_is_settled or not self._was_settled:
            return
        self._was_settled = False
        if self._phase is _Phase.FOCUSING:
            self._camera.freeze()
            self._phase, self._automatic_level = _Phase.TRIMMING, mean_level
            return
        factors = _trim_for(paper_rgb) if paper_rgb else _trim_back(mean_level, self._automatic_level)
        if factors and self._trims < MAX_TRIMS:
            self._camera.trim(*factors)
            self._trims += 1
        else:
            self._phase = _Phase.LOCKED


def _trim_for(paper_rgb: Rgb) -> tuple[float, float, float] | None:
    red, green, blue = (max(level, 1) for level in paper_rgb)
    if max(paper_rgb) >= 252:
        return 0.5, 1.0, 1.0  # clipped paper says nothing of its colour
    if abs(green - PAPER_LEVEL) <= 12 and max(paper_rgb) - min(paper_rgb) <= 5:
        return None
    # The camera's colour matrix exaggerates a change of gain, so those go only part of the way.
    return min((PAPER_LEVEL / green) ** GAMMA, 4.0), (green / red) ** 1.6, (green / blue) ** 1.6


def _trim_back(level: float, automatic_level: float) -> tuple[float, float, float] | None:
    """Many webcams misreport what their automatics chose, so locking them changes the picture."""
    ratio = (automatic_level + 1) / (level + 1)
    return None if 0.9 < ratio < 1.1 else (min(ratio**GAMMA, 4.0), 1.0, 1.0)
