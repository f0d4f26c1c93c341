"""Drawn films and trays as files."""

import cv2

from calibration.drift import view_jpeg
from calibration.profile import Profile, save_profile
from vision.scenes.films.film import draw_shot


def calibrate_as_drawn(folder, tray):
    width, height = tray.size_px
    outline = ((2, 2), (width - 2, 2), (width - 2, height - 2), (2, height - 2))
    geometry = {"px_per_mm": tray.px_per_mm, "nadir_px": tray.nadir_px, "camera_height_mm": tray.lens_height_mm}
    save_profile(folder, Profile(tray.size_px, outline, **geometry, empty_jpegs={"tray": view_jpeg(tray.floor)}))


def pictures_of(film):
    shown = picture = None
    for shot in film.shots:
        if shot != shown:
            shown, picture = shot, draw_shot(film.tray, shot).image
        yield picture


def write_video(path, pictures, fps=30.0, codec="mp4v"):
    pictures = list(pictures)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), fps, pictures[0].shape[1::-1])
    assert writer.isOpened(), f"this OpenCV cannot write {codec}"
    for picture in pictures:
        writer.write(picture)
    writer.release()
    return path


def write_frames(folder, pictures, name="frame {}.bmp"):
    folder.mkdir()
    for number, picture in enumerate(pictures):
        path = folder / name.format(number)
        path.write_bytes(cv2.imencode(path.suffix, picture)[1].tobytes())
    return folder
