"""The settings that Setup shows and saves. A secret one can be replaced there, and never read."""

import json
from collections.abc import Mapping
from typing import Any

from calibration.storage import write_atomically
from firmware.cameras import CameraError, is_browser, is_stream, parse_camera, source_name
from firmware.pins import HEADER_PINS
from station.settings import LOGIN, PINS, SAVED_FILE, SAVED_FORMAT, SAVED_NAMES, Settings, SettingsError, with_saved

LONGEST_TEXT = 500

Changes = Mapping[str, str | int | None]  # "" unsets a value, and None goes back to the settings file's


def shown(settings: Settings) -> dict[str, dict[str, Any]]:
    values = _values(settings)
    hidden = {"mqtt_password", "discord_webhook", *["source"] * is_stream(settings.source or "")}
    fields = {
        name: {
            "value": None if name in hidden else value,
            "set": value is not None,
            "saved": name in settings.origins.saved,
            "overridden_by": settings.origins.overriding.get(name),
        }
        for name, value in values.items()
    }
    if "source" in hidden:
        fields["source"]["stream"] = source_name(settings.source or "")
    return fields


def changed(settings: Settings, changes: Changes) -> Settings:
    """As they would be after saving. Raises SettingsError."""
    now, changes = _values(settings), dict(changes)
    for name, value in changes.items():
        _check(settings, name, value)
    if any(changes.get(name) is not None for name in LOGIN):
        # They are saved together, and a password goes only to the broker that it was given for.
        moved = "mqtt" in changes and (changes["mqtt"] or "") != (now["mqtt"] or "")
        kept = {name: now[name] or "" for name in LOGIN} | ({"mqtt_password": ""} if moved else {})
        changes = {name: value for name, value in kept.items() if name not in settings.origins.overriding} | changes
    elif changes.keys() & LOGIN:
        changes |= dict.fromkeys(LOGIN)
    saved = {**settings.origins.saved, **changes}
    return with_saved(settings, {name: value for name, value in saved.items() if value is not None})


def save(settings: Settings) -> None:
    stored = {"format": SAVED_FORMAT, "settings": settings.origins.saved}
    write_atomically(settings.data / SAVED_FILE, json.dumps(stored, indent=1).encode(), private=True)


def _values(settings: Settings) -> dict[str, Any]:
    """A login that stands in the broker's address is taken out of it."""
    values = {name: getattr(settings, name) for name in SAVED_NAMES}
    if broker := settings.broker():
        values |= {"mqtt": broker.url, "mqtt_username": broker.user, "mqtt_password": broker.password}
    return values


def _check(settings: Settings, name: str, value: str | int | None) -> None:
    """Beyond what any setting must pass."""
    if name not in SAVED_NAMES:
        raise SettingsError(f"Setup cannot change {name[:40]!r}; it can change {', '.join(SAVED_NAMES)}")
    if value is None:
        return
    if origin := settings.origins.overriding.get(name):
        raise SettingsError(f"{name} is set by {origin}, which overrides Setup; start the station without that first")
    text = str(value).strip()
    if len(text) > LONGEST_TEXT or not text.isprintable():
        raise SettingsError(f"{name} should be one line of at most {LONGEST_TEXT} characters")
    if name in PINS and text and not (text.isdecimal() and int(text) in HEADER_PINS):
        raise SettingsError(f"{name} should be a GPIO number from {HEADER_PINS[0]} to {HEADER_PINS[-1]}, or empty")
    # No video or folder: one that has gone would stop the station.
    if name == "source" and text and text.lower() != "none" and not is_browser(text):
        try:
            parse_camera(text)
        except CameraError as error:
            raise SettingsError(str(error)) from None
