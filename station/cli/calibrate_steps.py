"""The steps that calibrating from photos and from the camera have in common."""

from collections.abc import Sequence

from calibration.draft import Draft
from calibration.drift import check_drift
from calibration.findings import Finding
from station.errors import StationError
from vision.dice.values import DiceHints, DiceReading
from vision.pixels import Image, Point


def place_marks(draft: Draft, region: str, empty: Image, points_px: Sequence[Point] | None) -> None:
    """Mark the region if points were given. Otherwise the old outline stays, unless the view has moved."""
    size_px = draft.fit(empty)
    if region == "bowl" and "tray" in draft.before.empty_jpegs and draft.before.mismatch(size_px):
        raise StationError(
            "the tray was calibrated with a picture of another shape than this {}x{} one; "
            "calibrate the tray again first, or name another --profile".format(*size_px)
        )
    if points_px is not None:
        draft.mark(region, points_px)
    elif draft.before.tray_px and check_drift(draft.before, empty).moved:
        draft.mark(region, [])
        print("The view has changed, so the whole picture now counts as the tray. Give --corners to narrow it.")


def show(findings: Sequence[Finding]) -> None:
    for finding in findings:
        print(f"{'ok    ' if finding.ok else 'CHANGE'}  {finding.label}: {finding.measured}")
        if finding.advice:
            print(f"        {finding.advice}")


def read_dice(image: Image, hints: DiceHints) -> DiceReading:
    from vision.dice.reader import DiceReader  # the models load only if there is a test throw

    return DiceReader().read(image, hints)
