"""All the checks, one after another."""

from collections.abc import Iterator

from station.doctor.broker import check_broker
from station.doctor.diagnosis import Diagnosis
from station.doctor.hardware import Hardware
from station.doctor.software import check_disk, check_models, check_profile
from station.settings import Settings


def examine(settings: Settings, hardware: Hardware) -> Iterator[Diagnosis]:
    if settings.origins.fault:
        yield Diagnosis("settings", "fault", settings.origins.fault)
    yield hardware.camera
    yield hardware.pins
    yield check_broker(settings)
    yield check_models()
    yield check_profile(settings.profile_folder, hardware.picture)
    yield check_disk(settings)
