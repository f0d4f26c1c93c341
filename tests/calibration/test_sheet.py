import math
import shutil
import subprocess

import cv2
import numpy as np
import pytest

from calibration.findings import judge_empty, judge_sheet
from calibration.sheet import measure_sheet, sheet_pdf
from tests.support.drawn_rig import PAPER, Rig, grainy, relit


def faults(findings):
    return [finding.name for finding in findings if not finding.ok]


@pytest.mark.parametrize(
    "rig",
    [
        Rig(),
        Rig(tilt_deg=(6, -4), over_mm=(-20, -25), turn_deg=25),
        Rig(size_px=(2304, 1296), height_mm=150, view_deg=102, tilt_deg=(0, 5), turn_deg=180),
    ],
)
def test_the_card_gives_scale_height_and_the_point_beneath_the_lens(rig):
    sheet = measure_sheet(grainy(rig.view(card=True)), rig.view_deg)
    assert sheet.px_per_mm == pytest.approx(math.dist(rig.to_px(-1, 0), rig.to_px(1, 0)) / 2, rel=0.015)
    assert sheet.camera_height_mm == pytest.approx(rig.height_mm, rel=0.01)
    assert math.dist(sheet.nadir_px, rig.to_px(*rig.over_mm)) / sheet.px_per_mm < 3
    assert sheet.paper_rgb == pytest.approx((PAPER,) * 3, abs=2)
    assert faults(judge_sheet(sheet, {})) == []


def test_with_an_unknown_lens_the_height_is_asked_for_and_not_guessed():
    rig = Rig(view_deg=45, height_mm=380, tilt_deg=(5, 0), over_mm=(0, 30))
    image = rig.view(card=True)
    assert measure_sheet(image).camera_height_mm is None
    assert faults(judge_sheet(measure_sheet(image), {})) == ["height"]
    sheet = measure_sheet(image, camera_height_mm=380)
    assert math.dist(sheet.nadir_px, rig.to_px(*rig.over_mm)) / sheet.px_per_mm < 4


@pytest.mark.parametrize(
    ("picture", "fault"),
    [
        (lambda: Rig().view(card=True, blur_mm=0.5), "focus"),
        (lambda: Rig(height_mm=400).view(card=True), "size"),
        (lambda: Rig(tilt_deg=(18, 0), over_mm=(0, -70)).view(card=True), "tilt"),
        (lambda: relit(Rig().view(card=True), 0.2, 0.2, 0.2), "light"),
        (lambda: relit(Rig().view(card=True), 1.8, 1.8, 1.8), "light"),
        (lambda: relit(Rig().view(card=True), blue=0.5), "white"),
    ],
)
def test_each_fault_gets_its_own_advice(picture, fault):
    assert faults(judge_sheet(measure_sheet(picture(), 66), {})) == [fault]


def test_a_card_partly_covered_still_measures():
    image = Rig().view(card=True)
    image[:, :450] = 90
    assert measure_sheet(image, 66).camera_height_mm == pytest.approx(250, rel=0.01)


@pytest.mark.parametrize("shape", [(1, 1, 3), (2, 5000, 3), (300, 400, 3)])
def test_no_card_is_found_where_there_is_none(shape):
    assert measure_sheet(np.random.default_rng(0).integers(0, 256, shape, np.uint8)) is None


def test_glare_counts_only_inside_the_tray():
    rig = Rig()
    image = rig.view()
    cv2.circle(image, (40, 40), 35, (255, 255, 255), -1)
    assert faults(judge_empty(image, rig.tray_px, "tray")) == []
    cv2.circle(image, (500, 300), 35, (255, 255, 255), -1)
    assert faults(judge_empty(image, rig.tray_px, "tray")) == ["tray_glare"]
    assert faults(judge_empty(image // 32, rig.tray_px, "tray")) == ["light"]


@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="pdftoppm (poppler-utils) is not installed")
def test_the_pdf_prints_at_its_true_size(tmp_path):
    (tmp_path / "sheet.pdf").write_bytes(sheet_pdf())
    subprocess.run(["pdftoppm", "-r", "127", "-singlefile", "sheet.pdf", "page"], cwd=tmp_path, check=True)
    assert measure_sheet(cv2.imread(str(tmp_path / "page.ppm"))).px_per_mm == pytest.approx(5, rel=0.003)
