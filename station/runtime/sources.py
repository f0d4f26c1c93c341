"""Which source of frames the settings name."""

from functools import partial
from pathlib import Path

from firmware.browser import BrowserCamera
from firmware.cameras import is_browser, is_camera, is_stream, open_camera, parse_camera, source_name
from firmware.files import open_files
from firmware.frames import SourceError
from station.errors import StationError
from station.runtime.capture import Source
from station.runtime.demo import DemoCamera
from station.runtime.readers import Readers
from station.settings import Settings
from vision.images import load_image


def film_source(settings: Settings) -> Source | None:
    """A video or folder is tried now, since a wrong name will not mend itself as a camera's cable may."""
    name = settings.source
    if name is None or name.lower() == "none" or is_browser(name):
        return None
    if is_camera(name):
        parse_camera(name)
        return None
    path = Path(name).expanduser()
    try:
        open_files(path, load=load_image).close()
    except SourceError as error:
        if not path.is_dir():  # a folder with no pictures is like a camera with none: dice can still be typed
            raise StationError(str(error)) from error
    return Source(path.name, partial(open_files, path, paced=True, load=load_image), live=False)


def camera_source(
    settings: Settings, readers: Readers, demo: DemoCamera | None, browser: BrowserCamera | None
) -> Source | None:
    if browser:
        return Source("browser", lambda: browser, noisy=False, caller=browser)
    if demo:
        return Source("demo", lambda: demo, noisy=False)
    name = settings.source or "picamera"
    if name.lower() == "none":
        return None
    # A compressed stream of a still tray repeats its picture exactly, so a repeat is no sign that it has frozen.
    return Source(
        source_name(name),
        lambda: open_camera(name, readers.profile.camera, settings.mains_hz),
        noisy=not is_stream(name),
    )
