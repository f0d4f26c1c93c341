"""`dicestation backup` and `dicestation restore`."""

import os
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from station.errors import StationError
from station.runtime.backups import read_backup, restore_backup, suggested_name, write_backup
from station.settings import load_settings

RESTORED_SETTINGS = "settings-from-backup.toml"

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
) -> None:
    """Save the history, the profile and the settings, less passwords, as one file. The station may be running."""
    settings = load_settings(config, data=data, id=station_id, profile=profile)
    path = target / suggested_name(settings) if target.is_dir() else target
    if path.exists():
        raise StationError(f"{path} already exists; name a new file, or a folder")
    if not os.access(path.parent, os.W_OK):
        raise StationError(f"cannot write in {path.parent}; name a folder that exists, and that this user may write to")
    with tempfile.TemporaryDirectory(prefix=".backup-", dir=path.parent) as scratch:
        with (draft := Path(scratch) / path.name).open("wb") as file:
            manifest = write_backup(settings, file)
            file.flush()
            os.fsync(file.fileno())
        draft.rename(path)
    print(f"Saved {manifest.rolls:,} rolls, the profile and the settings to {path.resolve()}")


def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A backup.")],
    data: Data = None,
    station_id: StationId = None,
    profile: Profile = None,
    config: Config = None,
) -> None:
    """Put a backup in place of a stopped station's history and profile, which are kept beside it."""
    saved_settings = read_backup(file)[1]
    makes_config = config is not None and not config.exists()
    if config and makes_config:
        config.parent.mkdir(parents=True, exist_ok=True)
        config.write_text(saved_settings, encoding="utf-8")
    try:
        settings = load_settings(config, data=data, id=station_id, profile=profile)
        restored = restore_backup(file, settings)
    except BaseException:
        if config and makes_config:
            config.unlink()
        raise
    print(f"Restored {restored.rolls:,} rolls and the profile to {settings.data}")
    if restored.kept_in:
        print(f"What was there before is kept in {restored.kept_in}")
    if makes_config:
        print(f"The backup's settings are now in {config}. Set any passwords there again.")
    else:
        (settings.data / RESTORED_SETTINGS).write_text(saved_settings, encoding="utf-8")
        print(f"Your settings are unchanged. The backup's, less passwords, are in {settings.data / RESTORED_SETTINGS}")
