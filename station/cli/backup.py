"""`dicestation backup` and `dicestation restore`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from calibration.storage import replacing
from station.errors import StationError
from station.runtime import backup_files, restoring
from station.runtime.backups import snapshot, suggested_name
from station.settings import load_settings

Data = Annotated[Path | None, typer.Option(metavar="DIR", help="The station's data folder.")]
StationId = Annotated[str | None, typer.Option("--id", metavar="NAME", help="The station's name.")]
Profile = Annotated[Path | None, typer.Option(metavar="DIR", help="The folder of the rig's profile.")]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="The settings file.")]


def backup(
    target: Annotated[Path, typer.Argument(metavar="[FILE|FOLDER]", help="Where to put it.")] = Path(),
    data: Data = None,
    station_id: StationId = None,
    profile: Profile = None,
    config: Config = None,
    photos: Annotated[bool, typer.Option(help="Include the throws' photos, which are most of its size.")] = True,
) -> None:
    """Save the history, photos, profile and settings, less passwords, as one file. The station may be running."""
    settings = load_settings(config, data=data, id=station_id, profile=profile)
    path = target / suggested_name(settings) if target.is_dir() else target
    if path.exists():
        raise StationError(f"{path} already exists; name a new file, or a folder")
    if not os.access(path.parent, os.W_OK):
        raise StationError(f"cannot write in {path.parent}; name a folder that exists, and that this user may write to")
    if restoring.is_unfinished(settings.data):
        restoring.finish(settings.data)
    with snapshot(settings, photos) as (manifest, pieces), replacing(path) as file:
        file.writelines(pieces)
    with_photos = "with" if photos else "without"
    print(
        f"Saved {manifest.rolls:,} rolls {with_photos} their photos, the profile and the settings to {path.resolve()}"
    )


def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE|FOLDER", help="A backup, zipped or not.")],
    data: Data = None,
    station_id: StationId = None,
    profile: Profile = None,
    config: Config = None,
) -> None:
    """Put a backup in place of a stopped station's history, photos and profile, which are kept beside it."""
    makes_config = config is not None and not config.exists()
    try:
        with backup_files.opened(file, str(file)) as saved:
            if config and makes_config:
                config.parent.mkdir(parents=True, exist_ok=True)
                config.write_text(saved.settings_toml, encoding="utf-8")
            settings = load_settings(config, data=data, id=station_id, profile=profile)
            restored = restoring.restore(saved, settings)
    except BaseException:
        if config and makes_config:
            config.unlink(missing_ok=True)
        raise
    print(f"Restored {restored.rolls:,} rolls, {restored.photos:,} photos and the profile to {settings.data}")
    if restored.kept_in.exists():
        print(f"What was there before is kept in {restored.kept_in}")
    if makes_config:
        print(f"The backup's settings are now in {config}. Set any passwords there again.")
    else:
        copy = settings.data / restoring.RESTORED_SETTINGS
        print(f"Your settings are unchanged. The backup's, less passwords, are in {copy}")
