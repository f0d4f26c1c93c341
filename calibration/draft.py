"""A calibration in the making: what each step learns from one picture. Nothing is written until `save`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from calibration import bowl
from calibration.drift import check_drift, view_jpeg
from calibration.errors import DamagedFileError, ProfileError
from calibration.findings import Finding, judge_empty, judge_sheet, judge_throw
from calibration.outlines import outline_through, take_turns
from calibration.profile import REGIONS, Outline, Profile, Size, load_profile, save_profile
from calibration.sheet import SheetMeasure, measure_sheet
from vision.dice.values import DiceHints, DiceReading
from vision.pixels import Image, Point

ReadDice = Callable[[Image, DiceHints], DiceReading]
CalibrateBowl = Callable[[Path, Image, Outline], object]


class Draft:
    """Starts from the folder's profile, so that a step left out keeps what was known.

    With `only` set to "tray" or "bowl", the other is left alone even if it is in view.
    """

    def __init__(self, folder: Path, calibrate_bowl: CalibrateBowl | None = None, only: str | None = None):
        self.folder = folder
        self._only = only
        try:
            self.before = load_profile(folder)
        except DamagedFileError:  # calibrating is the remedy, and saving sets the file aside
            self.before = Profile()
        self.profile = self.before
        self.findings: dict[str, Finding] = {}
        self._calibrate_bowl = calibrate_bowl or bowl.calibrate_bowl
        self._last_marked = "tray"
        self._measured_sheet = self._cleared_bowl = False
        self._empty_bowl: Image | None = None

    def fit(self, image: Image) -> Size:
        """Carry the profile over to this picture's size."""
        size_px = image.shape[1], image.shape[0]
        self.profile = replace(self.profile.sized(size_px), frame_size_px=size_px)
        return size_px

    def outline(self, region: str) -> Outline:
        return self.profile.tray_px if region == "tray" else self.profile.bowl_px

    def lock_camera(self, settings: Mapping[str, float]) -> None:
        self.profile = replace(self.profile, camera=dict(settings))

    def measure(self, image: Image, field_of_view_deg: float | None, height_mm: float | None) -> SheetMeasure | None:
        """What the card shows. If neither the lens nor the height is given, the height given last time serves."""
        sheet = measure_sheet(image, field_of_view_deg, height_mm)
        before = self.before.sized((image.shape[1], image.shape[0]))
        if sheet is None or sheet.camera_height_mm or not before.camera_height_mm:
            return sheet
        lowered = sheet.px_per_mm / (before.px_per_mm or sheet.px_per_mm)  # the lens is the same, so the scale tells
        return measure_sheet(
            image, camera_height_mm=before.camera_height_mm / (lowered if abs(lowered - 1) > 0.02 else 1)
        )

    def use_sheet(self, image: Image, sheet: SheetMeasure) -> None:
        self.fit(image)
        self._measured_sheet = True
        self.profile = replace(
            self.profile, px_per_mm=sheet.px_per_mm, nadir_px=sheet.nadir_px, camera_height_mm=sheet.camera_height_mm
        )
        self._note(judge_sheet(sheet, self.profile.camera))

    def mark(self, region: str, points_px: Sequence[Point]) -> None:
        if region not in REGIONS:
            raise ProfileError(f"mark the tray or the bowl, not {region[:20]!r}")
        if self.profile.frame_size_px is None:
            raise ProfileError("there is no picture to mark yet; wait for the camera")
        outline = outline_through(points_px, self.profile.frame_size_px)
        if region == "tray":
            self.profile = replace(self.profile, tray_px=outline)
        else:
            self.profile = replace(self.profile, bowl_px=outline)
            self._cleared_bowl = not outline
        self._last_marked = region if outline else "tray"

    def regions_in_view(self) -> tuple[str, ...]:
        """Both if they stand side by side; if they take turns, the one last marked."""
        if self._only:
            return (self._only,)
        return (self._last_marked,) if take_turns(self.profile.tray_px, self.profile.bowl_px) else REGIONS

    def judge_empty(self, image: Image) -> None:
        self.fit(image)
        for name in ("tray_glare", "bowl_glare", *(() if self._measured_sheet else ("light",))):
            self.findings.pop(name, None)
        for region in self.regions_in_view():
            self._note(judge_empty(image, self.outline(region), region))

    def use_empty(self, image: Image) -> None:
        """Keep this as the view of the empty tray, the empty bowl, or both."""
        self.judge_empty(image)
        regions = self.regions_in_view()
        if "tray" in regions and not self._measured_sheet and check_drift(self.before, image).moved:
            self.profile = replace(self.profile, px_per_mm=None, nadir_px=None)
        views = dict.fromkeys(regions, view_jpeg(image))
        self.profile = replace(self.profile, empty_jpegs={**self.profile.empty_jpegs, **views})
        self._empty_bowl = image if "bowl" in regions else None

    def forget_empty(self, region: str) -> None:
        views = {name: jpeg for name, jpeg in self.profile.empty_jpegs.items() if name != region}
        self.profile = replace(self.profile, empty_jpegs=views)

    def test_throw(self, image: Image, read_dice: ReadDice) -> DiceReading:
        reading = read_dice(image, self.profile.hints((image.shape[1], image.shape[0])))
        self._note(judge_throw(reading, scale_is_known=self.profile.px_per_mm is not None))
        return reading

    def save(self) -> Path | None:
        """Write the profile. If a damaged one was in the way, returns where that is now kept."""
        if self._empty_bowl is not None:  # first, since it may find no bowl, and then nothing is to change
            self._calibrate_bowl(self.folder, self._empty_bowl, self.profile.bowl_px)
        elif self._cleared_bowl:
            bowl.clear_outline(self.folder)
            self.forget_empty("bowl")
        return save_profile(self.folder, self.profile)

    def _note(self, findings: Sequence[Finding]) -> None:
        self.findings.update((finding.name, finding) for finding in findings)
