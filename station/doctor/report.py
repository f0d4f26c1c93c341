"""One zip file that shows somebody else how a station behaves. It holds no password, code or secret roll."""

import contextlib
import json
import os
import platform
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from datetime import datetime
from importlib import metadata
from pathlib import Path
from typing import IO, Any

from firmware.watchdog import Watchdog
from station.doctor.diagnosis import Diagnosis
from station.doctor.hardware import Hardware
from station.doctor.timings import median_ms, time_vision
from station.errors import describe
from station.history.copies import copy_history
from station.history.database import FILE_NAME
from station.recordings.cases import Recording
from station.recordings.store import AFTER, NOTES
from station.runtime.assembly import Parts, assemble
from station.runtime.backups import settings_text
from station.runtime.projection import Projection
from station.settings import Settings

FORMAT, VERSION = "dicestation-report", 1
RECORDINGS, ROLLS_SEARCHED = 5, 200
MACHINE_FILES = {
    "model": "/proc/device-tree/model",
    "system": "/etc/os-release",
    "memory": "/proc/meminfo",
    "load": "/proc/loadavg",
    "millidegrees": "/sys/class/thermal/thermal_zone0/temp",
    "throttled": "/sys/devices/platform/soc/soc:firmware/get_throttled",  # a weak power supply shows here
}


def suggested_name(settings: Settings) -> str:
    return f"dicestation-report-{settings.id}-{datetime.now():%Y-%m-%d-%H%M%S}.zip"


def write_report(settings: Settings, hardware: Hardware, findings: Sequence[Diagnosis], file: IO[bytes]) -> None:
    """A part that fails is named in the report, since a broken station is when one is wanted."""
    timings_ms: dict[str, float] = {}
    recordings: list[str] = []
    missing: dict[str, str] = {}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        with _noting_failure(missing, "timings of vision"):
            timings_ms |= time_vision()
        with _noting_failure(missing, "recordings"), _copy_of_station(settings, history=True) as public:
            recordings = _add_recordings(archive, public, settings.data)
        with _noting_failure(missing, "timing of a roll"), _copy_of_station(settings, history=False) as public:
            timings_ms["rule and store a roll"] = median_ms(lambda: public.submit({"type": "answer", "answer": [3, 4]}))
        report = {
            "format": FORMAT,
            "version": VERSION,
            "made": datetime.now().astimezone().isoformat(timespec="seconds"),
            "findings": [vars(each) for each in findings],
            "warnings": hardware.warnings,
            "camera": hardware.facts,
            "timings_ms": timings_ms,
            "recordings": recordings,
            "missing": missing,
            "machine": _machine(),
            "versions": _versions(),
        }
        archive.writestr("report.json", json.dumps(report, indent=1))
        archive.writestr("settings.toml", settings_text(settings))


@contextlib.contextmanager
def _noting_failure(missing: dict[str, str], part: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        missing[part] = f"{type(error).__name__}: {describe(error)}"


@contextlib.contextmanager
def _copy_of_station(settings: Settings, history: bool) -> Iterator[Projection]:
    """As the public sees it. It lies on the same disk, and has no camera, pins, Discord or outside broker."""
    with tempfile.TemporaryDirectory(prefix=".report-", dir=settings.data if settings.data.is_dir() else None) as name:
        if history and (settings.data / FILE_NAME).exists():
            copy_history(settings.data, Path(name) / FILE_NAME)
        apart = Settings(id=settings.id, data=Path(name), source="none", broker_port=0)
        with assemble(apart, Parts(watchdog=Watchdog({}))) as station:
            yield station.public


def _add_recordings(archive: zipfile.ZipFile, public: Projection, data: Path) -> list[str]:
    """Those of the rig's camera that anyone at the table may see. The picture from before a throw is not always so."""
    names = dict.fromkeys(photo["name"] for roll in public.rolls(ROLLS_SEARCHED) for photo in roll["photos"])
    folders = (data / "recordings" / name for name in names)
    recordings = (Recording.load(each) for each in folders if (each / AFTER).is_file() and Recording.is_at(each))
    chosen = [each for each in recordings if not each.notes.get("photographed")][:RECORDINGS]
    files = {each.folder / name for each in chosen for name in (NOTES, AFTER)}
    files |= {path for each in chosen if each.profile_dir for path in each.profile_dir.rglob("*") if path.is_file()}
    for path in sorted(files):
        archive.write(path, os.path.relpath(path, data))
    return [each.folder.name for each in chosen]


def _machine() -> dict[str, Any]:
    facts: dict[str, Any] = {"platform": platform.platform(), "cores": os.cpu_count()}
    for name, path in MACHINE_FILES.items():
        with contextlib.suppress(OSError):
            facts[name] = Path(path).read_text(errors="replace").strip("\0\n").partition("\n")[0]
    return facts


def _versions() -> dict[str, str]:
    """Where a package is there twice, as in a venv over the system's, the first is the one that is imported."""
    packages = {each.name: each.version for each in reversed(list(metadata.distributions())) if each.name}
    return {"python": platform.python_version(), **dict(sorted(packages.items()))}
