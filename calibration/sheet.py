"""The marker sheet: a card of twelve ArUco markers around a white patch, to print and to measure."""

import io
import math
from dataclasses import dataclass

import cv2
import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont

from vision.pixels import Array, Image, Point, Rgb

# Printed sheets outlive releases, so this layout must never change.
CARD_MM = (130, 80)
MARKER_MM = 20
MARKER_ORIGINS_MM = tuple(
    (5 + 25 * column, 5 + 25 * row) for row in range(3) for column in range(5) if row != 1 or column in (0, 4)
)
WHITE_PATCH_MM = (35, 32, 60, 16)  # left, top, width, height

MIN_MARKERS = 6
ASSUMED_FIELD_OF_VIEW_DEG = 66.0  # Camera Module 3, and near enough for most webcams
SEARCH_WIDTH_PX = 1280

_DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
_UNIT_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float64)


def card_grey(px_per_mm: int) -> Image:
    """The card alone. With a multiple of 3 for `px_per_mm`, a marker's cells are whole pixels."""
    card = np.full((CARD_MM[1] * px_per_mm, CARD_MM[0] * px_per_mm), 255, np.uint8)
    side_px = MARKER_MM * px_per_mm
    for marker_id, (left_mm, top_mm) in enumerate(MARKER_ORIGINS_MM):
        left, top = left_mm * px_per_mm, top_mm * px_per_mm
        card[top : top + side_px, left : left + side_px] = _DICTIONARY.generateImageMarker(marker_id, side_px)
    return card


def sheet_pdf() -> bytes:
    """One A4 page, laid out so that it also prints at full size on US Letter."""
    px = 15  # to the millimetre
    page = PIL.Image.new("1", (210 * px, 297 * px), 1)
    page.paste(PIL.Image.fromarray(card_grey(px)), (40 * px, 110 * px))
    pen = PIL.ImageDraw.Draw(page)
    pen.rectangle((38 * px, 108 * px, 172 * px, 192 * px), outline=0, width=2)
    pen.text((38 * px, 40 * px), "Dice Station marker sheet", 0, PIL.ImageFont.load_default(8 * px))
    instructions = (
        "1. Print at actual size (100%), on matt white paper.\n"
        "2. Check that the bar below is 100 mm long.\n"
        "3. Cut along the thin line, and lay the card flat in the tray."
    )
    pen.text((38 * px, 58 * px), instructions, 0, PIL.ImageFont.load_default(9 * px // 2), spacing=3 * px)
    pen.rectangle((38 * px, 90 * px, 138 * px - 1, 92 * px), fill=0)
    pen.text((141 * px, 88 * px), "100 mm", 0, PIL.ImageFont.load_default(9 * px // 2))
    pdf = io.BytesIO()
    page.save(pdf, "PDF", resolution=px * 25.4, title="Dice Station marker sheet")
    return pdf.getvalue()


@dataclass(frozen=True)
class SheetMeasure:
    outline_px: tuple[Point, ...]
    px_per_mm: float
    nadir_px: Point
    camera_height_mm: float | None  # unknown if the lens is
    tilt_deg: float  # of the camera, from straight down
    paper_rgb: Rgb
    edge_width_mm: float  # how far a sharp edge is smeared


def measure_sheet(
    image: Image, field_of_view_deg: float | None = None, camera_height_mm: float | None = None
) -> SheetMeasure | None:
    """What the card shows of the rig, or None if it is not in view.

    A flat card seen face on cannot tell a near, wide lens from a far, narrow one, so the focal length comes from the
    height if that is given, and else from the field of view.
    """
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    card_to_image = _find_card(grey)
    if card_to_image is None:
        return None
    outline = _project(card_to_image, _UNIT_SQUARE * CARD_MM)
    px_per_mm = math.sqrt(cv2.contourArea(outline.astype(np.float32)) / math.prod(CARD_MM))
    height_px, width_px = grey.shape
    if camera_height_mm:
        focal_px = camera_height_mm * px_per_mm
    else:
        focal_px = width_px / 2 / math.tan(math.radians(field_of_view_deg or ASSUMED_FIELD_OF_VIEW_DEG) / 2)
    lens = np.array([(focal_px, 0, (width_px - 1) / 2), (0, focal_px, (height_px - 1) / 2), (0, 0, 1)])
    along, across, origin = np.linalg.solve(lens, card_to_image).T
    down = np.cross(along, across)
    unit = math.sqrt(np.linalg.norm(down))  # one millimetre, in the homography's own scale
    down /= math.copysign(unit**2, down[2])
    nadir = lens @ down
    return SheetMeasure(
        outline_px=tuple((float(x), float(y)) for x, y in outline),
        px_per_mm=px_per_mm,
        nadir_px=(float(nadir[0] / nadir[2]), float(nadir[1] / nadir[2])),
        camera_height_mm=camera_height_mm or (abs(float(down @ origin)) / unit if field_of_view_deg else None),
        tilt_deg=math.degrees(math.acos(min(down[2], 1.0))),
        paper_rgb=_paper_colour(image, card_to_image),
        edge_width_mm=_edge_width_mm(grey, card_to_image),
    )


def _find_card(grey: Image) -> Array | None:
    """The homography from the card's millimetres to pixels."""
    shrink = min(1.0, SEARCH_WIDTH_PX / max(grey.shape))
    if min(grey.shape) * shrink < 32:
        return None
    small = cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    corners, ids, _ = cv2.aruco.ArucoDetector(_DICTIONARY, cv2.aruco.DetectorParameters()).detectMarkers(small)
    found = {
        int(marker_id): (np.reshape(quad, (4, 2)) + 0.5) / shrink - 0.5
        for marker_id, quad in zip(np.ravel([] if ids is None else ids), corners, strict=False)
        if marker_id < len(MARKER_ORIGINS_MM)
    }
    if len(found) < MIN_MARKERS:
        return None
    on_card = np.concatenate([_UNIT_SQUARE * MARKER_MM + MARKER_ORIGINS_MM[marker_id] for marker_id in found])
    in_image: Array = np.concatenate(list(found.values())).astype(np.float32)
    marker_px = float(np.linalg.norm(in_image[1] - in_image[0]))
    reach = max(2, round(marker_px / 10))  # stays inside the black border, which is a sixth of the marker
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 0.01)
    in_image = cv2.cornerSubPix(grey, in_image.reshape(-1, 1, 2), (reach, reach), (-1, -1), stop).reshape(-1, 2)
    homography, agreeing = cv2.findHomography(on_card, in_image, cv2.RANSAC, max(3.0, marker_px / 8))
    return homography if homography is not None and agreeing.sum() >= 4 * MIN_MARKERS else None


def _project(card_to_image: Array, points_mm: Array) -> Array:
    return cv2.perspectiveTransform(points_mm.reshape(-1, 1, 2), card_to_image).reshape(points_mm.shape)


def _sample(image: Image, card_to_image: Array, xs_mm: Array, ys_mm: Array) -> Array:
    grid = _project(card_to_image, np.stack(np.meshgrid(xs_mm, ys_mm), axis=-1)).astype(np.float32)
    return cv2.remap(image, grid[..., 0], grid[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _paper_colour(image: Image, card_to_image: Array) -> Rgb:
    left, top, width, height = WHITE_PATCH_MM
    patch = _sample(image, card_to_image, np.linspace(left, left + width, 60), np.linspace(top, top + height, 16))
    blue, green, red = np.median(patch.reshape(-1, 3), axis=0)
    return round(red), round(green), round(blue)


def _edge_width_mm(grey: Image, card_to_image: Array) -> float:
    """The width of the slope from white to black, across the markers' left edges."""
    step_mm, widths_mm = 0.05, []
    offsets_mm = np.arange(-2.4, 2.4, step_mm)
    for left, top in MARKER_ORIGINS_MM:
        across = _sample(grey, card_to_image, left + offsets_mm, top + np.linspace(7, 13, 25)).mean(axis=0)
        white, black = across[:8].mean(), across[-8:].mean()
        if white - black > 10:
            share = (across - black) / (white - black)
            widths_mm.append(np.count_nonzero((share > 0.1) & (share < 0.9)) * step_mm)
    return float(np.median(widths_mm)) if widths_mm else float(np.ptp(offsets_mm))
