"""How well the marker sheet measures drawn rigs, how reliably drift is noticed, and what each costs."""

import argparse
import math
import time
from dataclasses import replace

import cv2
import numpy as np

from calibration.drift import check_drift, view_jpeg
from calibration.profile import Profile
from calibration.sheet import measure_sheet
from tests.support.drawn_rig import Rig, grainy, relit


def timed(times_ms, function, *arguments):
    began_s = time.process_time()
    result = function(*arguments)
    times_ms.append(1000 * (time.process_time() - began_s))
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rigs", type=int, default=40)
    count = parser.parse_args().rigs
    cv2.setNumThreads(1)
    rng = np.random.default_rng(2026)
    errors, sheet_ms, drift_ms = [], [], []
    false_alarms = moves_noticed = dimmings_noticed = 0
    for seed in range(count):
        rig = Rig(
            size_px=(2304, 1296),
            height_mm=rng.uniform(240, 340),
            tilt_deg=tuple(rng.uniform(-5, 5, 2)),
            turn_deg=rng.uniform(-15, 15),
            over_mm=tuple(rng.uniform(-15, 15, 2)),
        )
        sheet = timed(sheet_ms, measure_sheet, grainy(rig.view(card=True, blur_mm=0.15), seed=seed), rig.view_deg)
        scale = math.dist(rig.to_px(-1, 0), rig.to_px(1, 0)) / 2
        errors.append(
            (
                100 * abs(sheet.px_per_mm / scale - 1),
                100 * abs(sheet.camera_height_mm / rig.height_mm - 1),
                math.dist(sheet.nadir_px, rig.to_px(*rig.over_mm)) / scale,
            )
        )
        profile = Profile(rig.size_px, rig.tray_px, empty_jpegs={"tray": view_jpeg(grainy(rig.view(), seed=seed))})
        thrown = grainy(rig.view(dice=int(rng.integers(1, 31)), seed=seed), seed=seed + 1)
        heading = rng.uniform(0, math.tau)
        moved = replace(rig, over_mm=(rig.over_mm[0] + 10 * math.cos(heading), rig.over_mm[1] + 10 * math.sin(heading)))
        false_alarms += bool(timed(drift_ms, check_drift, profile, thrown).warnings)
        moves_noticed += check_drift(profile, moved.view(dice=5, seed=seed)).moved
        dimmings_noticed += check_drift(profile, relit(thrown, 0.5, 0.5, 0.5)).light_changed
    print(
        "Worst error: scale {:.2f}%, height {:.2f}%, point beneath the lens {:.1f} mm".format(*np.max(errors, axis=0))
    )
    print(
        f"Of {count}: false alarms {false_alarms}, 10 mm moves noticed {moves_noticed}, half light {dimmings_noticed}"
    )
    print(f"Median CPU time at 2304x1296: sheet {np.median(sheet_ms):.0f} ms, drift {np.median(drift_ms):.0f} ms")


if __name__ == "__main__":
    main()
