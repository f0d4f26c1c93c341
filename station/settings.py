"""The station's settings. Each of these beats the next: a flag, the environment, Setup, the TOML file, the default."""

import json
import os
import re
import tomllib
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

import platformdirs
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    HttpUrl,
    PrivateAttr,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, InitSettingsSource, PydanticBaseSettingsSource, SettingsConfigDict

from station.errors import StationError, describe
from station.feed.broker import Broker
from station.textfiles import read_text

PREFIX = "dicestation_"  # of environment variables, in any letter case
NOT_SETTINGS = ("config", "traceback")  # environment variables with the prefix that are read elsewhere
PATHS = ("data", "profile", "mqtt_ca_file")

SAVED_FILE, SAVED_FORMAT = "setup.json", 1  # in the data folder, since a service cannot write its settings file
LOGIN = ("mqtt", "mqtt_username", "mqtt_password")
PINS = ("button_pin", "lamp_pin", "led_pin", "buzzer_pin")
SAVED_GROUPS = (("source",), ("mains_hz",), PINS, LOGIN, ("discord_webhook",))  # each is used whole, or not at all
SAVED_NAMES = tuple(name for group in SAVED_GROUPS for name in group)

Pin = Annotated[int, Field(ge=0, le=27)]


class SettingsError(StationError):
    """A setting is unknown or has a value that it cannot have."""


@dataclass(frozen=True)
class Origins:
    """Where the values came from. It has no say in whether two settings are equal."""

    overriding: Mapping[str, str] = field(default_factory=dict, compare=False)  # the flag or variable that sets each
    saved: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)  # in Setup
    unsaved: "Settings | None" = field(default=None, compare=False)  # as they are without those
    fault: str | None = field(default=None, compare=False)  # why some that were saved are not used


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True)
    _origins: Origins = PrivateAttr(default=Origins())

    source: str | None = Field(
        default=None,
        repr=False,
        description="`picamera`, `usb:N`, `browser`, a stream, a video, a folder, or `none`. Unset: the Pi's camera.",
    )
    demo: bool = Field(default=False, description="Draw a simulated tray instead of using a camera.")
    demo_pause_s: float = Field(default=6, ge=0, le=3600, description="Between the demo's throws. 0: only when asked.")
    host: str = Field(
        default="127.0.0.1", min_length=1, description="The address to listen on. `0.0.0.0` lets phones join."
    )
    port: int = Field(default=8080, ge=0, le=65535, description="The port of the pages and the HTTP API.")
    https_port: int | None = Field(
        default=None,
        ge=0,
        le=65535,
        description="The port of HTTPS, with the source `browser`. Unset: 8443, or any free one if that is taken.",
    )
    host_names: tuple[str, ...] = Field(
        default=(), description="Further names by which browsers may reach the station."
    )
    allowed_origins: tuple[str, ...] = Field(
        default=(), description="Other sites, such as Foundry's, whose pages may use the API. They need the token."
    )
    id: str = Field(default="table", description="The station's name in MQTT topics: letters, digits, `-` and `_`.")
    data: Path = Field(
        default_factory=lambda given: default_data(given["id"] + ".demo" * given["demo"]),  # drawn dice stay apart
        description="The folder of the history and the recordings. Unset: `dicestation/ID` in the user's data folder.",
    )
    profile: Path | None = Field(
        default=None, description="The folder of the rig's profile. Unset: `profile` inside `data`."
    )
    recordings_mb: int = Field(default=500, ge=1, description="The disk cap of the recordings; the oldest go first.")
    mqtt: str | None = Field(
        default=None, repr=False, description="`mqtt://HOST:PORT`, or `mqtts://` for TLS. Unset: the built-in broker."
    )
    mqtt_username: str | None = Field(default=None, description="The broker's user name.")
    mqtt_password: str | None = Field(default=None, repr=False, description="The broker's password.")
    mqtt_ca_file: Path | None = Field(
        default=None, description="The authority of a TLS broker with a certificate of its own."
    )
    broker_port: int | None = Field(
        default=None,
        ge=0,
        le=65535,
        description="The built-in broker's port. Unset: 1883, or any free one if that is taken.",
    )
    home_assistant: bool = Field(default=True, description="Announce the station to Home Assistant.")
    home_assistant_prefix: str = Field(default="homeassistant", description="Home Assistant's discovery prefix.")
    discord_webhook: str | None = Field(
        default=None, repr=False, description="The address of a Discord webhook, to post each public roll to."
    )
    mains_hz: Literal[50, 60] = Field(
        default=50, description="The mains frequency, so that lamps do not flicker on camera."
    )
    button_pin: Pin | None = Field(default=None, description="The button's GPIO (BCM) number.")
    lamp_pin: Pin | None = Field(default=None, description="The GPIO number of the lamp's switch.")
    led_pin: Pin | None = Field(default=None, description="The status LED's GPIO number.")
    buzzer_pin: Pin | None = Field(default=None, description="The buzzer's GPIO number.")
    appliance: bool = Field(
        default=False, description="The machine is the station's own, so Setup may change its Wi-Fi and shut it down."
    )
    hotspot: bool = Field(default=False, description="With no known network in reach, an appliance makes its own.")

    @property
    def origins(self) -> Origins:
        return self._origins

    def noting(self, origins: Origins) -> Self:
        copy = self.model_copy()
        copy._origins = origins
        return copy

    @property
    def profile_folder(self) -> Path:
        return self.profile or self.data / "profile"

    def broker(self) -> Broker | None:
        """The broker that is named, or None for the built-in one."""
        if self.mqtt is None:
            return None
        return Broker.parse(self.mqtt, self.mqtt_username, self.mqtt_password, self.mqtt_ca_file)

    @model_validator(mode="before")
    @classmethod
    def _empty_is_unset(cls, values: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in values.items() if value != ""}

    @field_validator(*PATHS)
    @classmethod
    def _from_home(cls, path: Path | None) -> Path | None:
        return path and Path(str(path).strip()).expanduser()

    @field_validator("id")
    @classmethod
    def _fits_a_topic(cls, name: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
            raise ValueError("it should be 1 to 64 letters, digits, - or _, since it is part of the MQTT topics")
        return name

    @field_validator("allowed_origins")
    @classmethod
    def _as_browsers_send_them(cls, addresses: tuple[str, ...]) -> tuple[str, ...]:
        """An address copied from a browser has a path, and may have capitals or its scheme's usual port."""
        for address in addresses:
            if "*" in address or not address.lower().startswith(("http://", "https://")):
                raise ValueError("each should be one site's address, such as http://localhost:30000")
        urls = [urlsplit(str(HttpUrl(address))) for address in addresses]
        return tuple(f"{url.scheme}://{url.netloc}" for url in urls)

    @field_validator("host_names", "allowed_origins", mode="before")
    @classmethod
    def _split_names(cls, names: Any) -> Any:
        return tuple(names.replace(",", " ").split()) if isinstance(names, str) else names

    @field_validator("discord_webhook")
    @classmethod
    def _is_a_web_address(cls, address: str | None) -> str | None:
        try:
            return address and str(HttpUrl(address))
        except ValidationError:
            raise ValueError("it should be the whole address, from https:// on, as Discord copies it") from None

    @field_validator("home_assistant_prefix")
    @classmethod
    def _is_a_topic(cls, prefix: str) -> str:
        if not re.fullmatch(r"[\w/-]{1,100}", prefix):
            raise ValueError("it should be up to 100 letters, digits, hyphens, underscores and slashes")
        return prefix

    @field_validator("*", mode="before")
    @classmethod
    def _is_no_flag(cls, value: Any, info: ValidationInfo) -> Any:
        """Or `lamp_pin = true` would quietly mean GPIO 1."""
        if isinstance(value, bool) and cls.model_fields[info.field_name or ""].annotation is not bool:
            raise ValueError("it is not a setting to switch on or off; give it a value, or leave it out")
        return value

    @field_validator("mains_hz", mode="before")
    @classmethod
    def _as_number(cls, hertz: Any) -> Any:
        return int(hertz) if isinstance(hertz, str) and hertz.strip().isdecimal() else hertz

    @model_validator(mode="after")
    def _pins_differ(self) -> Self:
        pins = [pin for name in PINS if (pin := getattr(self, name)) is not None]
        for pin in pins:
            if pins.count(pin) > 1:
                raise ValueError(f"GPIO {pin} is set for two parts; give each its own pin")
        return self


def default_data(station_id: str) -> Path:
    return platformdirs.user_data_path("dicestation", appauthor=False) / station_id


def default_file() -> Path:
    return platformdirs.user_config_path("dicestation", appauthor=False) / "config.toml"


def load_settings(config: Path | None = None, environment: Mapping[str, str] = os.environ, **flags: Any) -> Settings:
    """Read every layer. A flag that is None was not given."""
    variables = {name.lower(): value for name, value in environment.items() if value.strip()}
    flags = {name: value for name, value in flags.items() if value is not None}
    in_file, lines = _read_file(config or variables.get(PREFIX + "config", "").strip())
    in_environment = {name.removeprefix(PREFIX) for name in variables if name.startswith(PREFIX)} - {*NOT_SETTINGS}
    origins = ChainMap(
        {name: "--" + name.replace("_", "-") for name in flags},
        {name: (PREFIX + name).upper() for name in in_environment},
        lines,
    )
    for name, origin in origins.items():
        _require_known(name, origin)

    class Layers(Settings, BaseSettings):
        model_config = SettingsConfigDict(env_prefix=PREFIX, enable_decoding=False)

        @classmethod
        def settings_customise_sources(cls, *_: Any, **sources: Any) -> tuple[PydanticBaseSettingsSource, ...]:
            sources["env_settings"].env_vars = variables
            return sources["init_settings"], sources["env_settings"], InitSettingsSource(cls, in_file)

    try:
        values = Layers(**flags).model_dump(exclude_unset=True)
    except ValidationError as error:
        raise SettingsError(_complaint(error, origins)) from None
    if values.get("demo") and values.get("source"):  # `--demo` overrules the file's source, and `--source` its demo
        top = next(layer for layer in origins.maps if "demo" in layer or "source" in layer)
        if "demo" in top and "source" in top:
            raise SettingsError("the demo draws its own tray, so it takes no source; drop one of the two")
        del values["source" if "demo" in top else "demo"]
    settings = Settings(**values)
    settings.broker()
    overriding = {name: origin for name, origin in origins.items() if name in flags or name in in_environment}
    if settings.demo:
        overriding["source"] = origins["demo"]
    return _with_saved_file(settings.noting(Origins(overriding)))


def with_saved(settings: Settings, saved: Mapping[str, Any]) -> Settings:
    """With these in place of what was saved in Setup. Raises StationError."""
    unsaved, overriding = settings.origins.unsaved or settings, settings.origins.overriding
    # A login that was saved for one broker must not go to another.
    unused = {*overriding, *(LOGIN if "mqtt" in overriding and "mqtt" in saved else ())}
    used = {name: value for name, value in saved.items() if name not in unused}
    try:
        result = Settings(**unsaved.model_dump(exclude_unset=True) | used)
    except ValidationError as error:
        raise SettingsError(_complaint(error, dict.fromkeys(used, "Setup"))) from None
    result.broker()
    return result.noting(Origins(overriding, saved, unsaved))


def without_saved(settings: Settings, why: str) -> Settings:
    """For a station that would not start with them. They stay saved, so that the owner mends only the wrong one."""
    return (settings.origins.unsaved or settings).noting(replace(settings.origins, fault=_unused(why)))


def _with_saved_file(settings: Settings) -> Settings:
    """Never raises, since Setup is where a saved setting is mended."""
    try:
        stored = json.loads((settings.data / SAVED_FILE).read_bytes())
        if stored["format"] != SAVED_FORMAT:
            return without_saved(settings, f"{SAVED_FILE} is from a later release")
        saved = dict(stored["settings"])
    except (FileNotFoundError, NotADirectoryError):
        return settings
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return without_saved(settings, f"{settings.data / SAVED_FILE} cannot be read")
    fault = None
    for group in SAVED_GROUPS:
        try:
            settings = with_saved(settings, {**settings.origins.saved, **{n: saved[n] for n in group if n in saved}})
        except StationError as error:
            fault = _unused(describe(error))
    return settings.noting(replace(settings.origins, fault=fault))


def _unused(why: str) -> str:
    return f"Some of what was saved in Setup is not used: {why}. Save it again there."


def _read_file(named: Path | str) -> tuple[dict[str, Any], dict[str, str]]:
    """The values in the named file, or else in the default one, and the line that sets each."""
    if not named and not os.path.isfile(default_file()):  # noqa: PTH113 - Path.is_file raises in a closed home
        return {}, {}
    path = Path(named or default_file()).expanduser()
    text, values, lines = read_text(path), dict[str, Any](), dict[str, str]()
    for key, value in _flattened(_parse_toml(text, path)):
        name = re.sub(r"[-\s]+", "_", key.strip().lower()).removeprefix("dicestation_").removeprefix("station_")
        name = "mqtt" if name == "mqtt_url" else name
        if name in values:
            raise SettingsError(f"{name} is set twice in {path}; keep one")
        if name in PATHS and isinstance(value, str) and value.strip():
            value = path.parent / Path(value.strip()).expanduser()
        values[name], lines[name] = value, f"{path}{_line_of(key, text)}"
    return values, lines


def _parse_toml(text: str, path: Path) -> dict[str, Any]:
    tidy = text.replace("\N{NO-BREAK SPACE}", " ")
    tidy = re.sub(r"(?im)^([^#=\n]+=\s*)(true|false)\b", lambda match: match[1] + match[2].lower(), tidy)
    try:
        return tomllib.loads(tidy)
    except RecursionError:
        raise SettingsError(f"{path} is nested too deeply to be a settings file") from None
    except ValueError as error:
        if "“" in text or "”" in text:
            remedy = 'use straight quotes (")'
        elif "\\" in text:
            remedy = "put a Windows path in single quotes: data = 'C:\\dice'"
        else:
            remedy = 'write each setting once, as name = "text" or name = 12'
        raise SettingsError(f"{path} is not valid TOML: {error}; {remedy}") from None


def _flattened(table: dict[str, Any], prefix: str = "") -> list[tuple[str, Any]]:
    """`password` under `[mqtt]` is `mqtt_password`."""
    pairs: list[tuple[str, Any]] = []
    for key, value in table.items():
        pairs += _flattened(value, f"{prefix}{key}_") if isinstance(value, dict) else [(prefix + key, value)]
    return pairs


def _line_of(key: str, text: str) -> str:
    match = re.search(rf"(?m)^[ \t]*[\"']?{re.escape(key)}[\"']?[ \t]*=", text)
    number = text.count("\n", 0, match.start()) + 1 if match else None
    return f", line {number}" if number else ""


def _require_known(name: str, origin: str) -> None:
    if name not in Settings.model_fields:
        nearest = get_close_matches(name, Settings.model_fields, n=1)
        remedy = f"did you mean {nearest[0]}?" if nearest else f"the settings are {', '.join(Settings.model_fields)}"
        raise SettingsError(f"unknown setting {name!r} ({origin}); {remedy}")


def _complaint(error: ValidationError, origins: Mapping[str, str]) -> str:
    first = error.errors()[0]
    problem = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if not first["loc"]:
        return problem
    name = str(first["loc"][0])
    shown = "that" if not Settings.model_fields[name].repr else repr(first["input"])[:60]
    return f"{name} cannot be {shown} ({origins[name]}): {problem}"
