"""The checks of a calibration. Each says what it measured and, if that is not good enough, what to change."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import median
from typing import Any

import cv2
import numpy as np

from calibration.outlines import mask_of
from calibration.profile import STANDARD_DIE_MM, Outline
from calibration.sheet import SheetMeasure
from vision.dice.values import DiceReading, Doubt
from vision.pixels import Image

MIN_DIE_PX = 48
MAX_EDGE_MM = 0.7  # about the stroke of a d20's numerals
SHARPEST_EDGE_PX = 2.5  # no lens does better, so coarse pixels are not blamed on focus
MAX_TILT_DEG = 12
MAX_GLARE_SHARE = 0.002
MAX_GAIN = 6.0

_MOVE_CLOSER = "Lower the camera until the tray fills the picture, or use one with more pixels."


@dataclass(frozen=True)
class Finding:
    name: str
    label: str
    measured: str
    advice: str | None = None

    @property
    def ok(self) -> bool:
        return self.advice is None

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "ok": self.ok}


def judge_sheet(sheet: SheetMeasure, camera_settings: Mapping[str, float]) -> list[Finding]:
    blurred = sheet.edge_width_mm > max(MAX_EDGE_MM, SHARPEST_EDGE_PX / sheet.px_per_mm)
    refocus = "Wipe the lens. Turn it until the markers are sharp or, if it focuses itself, raise the camera a little."
    straighten = "Point the camera straight down, and check that the card lies flat."
    return [
        Finding("focus", "Focus", f"edges {sheet.edge_width_mm:.1f} mm wide", refocus if blurred else None),
        _die_size(sheet.px_per_mm * STANDARD_DIE_MM, "across a 16 mm die"),
        Finding(
            "tilt",
            "Camera angle",
            f"{sheet.tilt_deg:.0f}° from straight down",
            straighten if sheet.tilt_deg > MAX_TILT_DEG else None,
        ),
        _height(sheet.camera_height_mm),
        _light(sheet, camera_settings.get("analogue_gain", 1.0)),
        _white(sheet),
    ]


def _die_size(size_px: float, of_what: str) -> Finding:
    advice = _MOVE_CLOSER if size_px < MIN_DIE_PX else None
    return Finding("size", "Pixels per die", f"{size_px:.0f} {of_what} ({MIN_DIE_PX} or more is good)", advice)


def _height(height_mm: float | None) -> Finding:
    if height_mm is not None:
        return Finding("height", "Camera height", f"{height_mm:.0f} mm")
    advice = "Measure from the tray's floor to the lens and give that height, so that leaning dice are noticed better."
    return Finding("height", "Camera height", "unknown, as is the lens", advice)


def _light(sheet: SheetMeasure, gain: float) -> Finding:
    level, advice = max(sheet.paper_rgb), None
    if level >= 252:
        advice = "White is washed out. Dim the lamp or move it further away."
    elif level < 120 or gain > MAX_GAIN:
        advice = "There is too little light, so pictures are grainy. Add a lamp or move it closer."
    return Finding("light", "Light", f"paper at {level} of 255", advice)


def _white(sheet: SheetMeasure) -> Finding:
    tinted = max(sheet.paper_rgb) > 1.15 * min(sheet.paper_rgb)
    advice = "White looks tinted, so colours may be misnamed. Use a white lamp, and switch off coloured ones."
    measured = "paper is red {}, green {}, blue {}".format(*sheet.paper_rgb)
    return Finding("white", "White balance", measured, advice if tinted else None)


def judge_empty(image: Image, outline_px: Outline, region: str) -> list[Finding]:
    """Glare and darkness in the empty tray or bowl."""
    step = max(1, max(image.shape[:2]) // 640)
    sampled = np.ascontiguousarray(image[::step, ::step])
    inside = mask_of(outline_px, sampled.shape[:2], 1 / step)
    if not inside.any():
        return []
    share = float((cv2.inRange(sampled, (248, 248, 248), (255, 255, 255))[inside] > 0).mean())
    advice = None
    if share > 0.3:
        advice = "It is washed out. Dim the lamp, or calibrate with the marker sheet to set the exposure."
    elif share > MAX_GLARE_SHARE:
        advice = "Move the lamp to one side or put a diffuser on it, or use a matt surface."
    findings = [Finding(f"{region}_glare", f"Glare in the {region}", f"{share:.1%} is pure white", advice)]
    if np.percentile(sampled, 99.5) < 16:
        dark = "Switch the lamp on, and take the cap off the lens."
        findings.append(Finding("light", "Light", "the picture is black", dark))
    return findings


def judge_throw(reading: DiceReading, scale_is_known: bool) -> list[Finding]:
    if not reading.dice:
        return [Finding("throw", "Test throw", "no dice seen", "Throw a few dice into the marked tray.")]
    doubts = {die.doubt for die in reading.dice if die.doubt}
    advice = None
    if Doubt.BLURRED in doubts:
        advice = "Dice are blurred. Set the focus with the marker sheet."
    elif doubts & {Doubt.UNCLEAR, Doubt.LOGO}:
        advice = "Throw again. If the same dice stay unsure, soften the light, or teach them to the station."
    elif doubts:
        advice = "Throw again, so that every die lies flat and well inside the picture."
    elif reading.unexplained:
        advice = "Something else lies in the tray, or a die was not found. Clear the tray and throw again."
    faces = ", ".join(f"{die.kind} {die.value}{'' if die.sure else '?'}" for die in reading.dice)
    findings = [Finding("throw", "Test throw", faces, advice)]
    if not scale_is_known:
        findings.append(_die_size(median(min(die.box[2:]) for die in reading.dice), "across these dice"))
    return findings
