"""The station's settings. A flag beats the environment, which beats the TOML file, which beats the default."""

import os
import re
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import platformdirs
from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator, model_validator

from station.errors import StationError
from station.feed.broker import Broker
from station.textfiles import read_text

PREFIX = "DICESTATION_"
NOT_SETTINGS = ("config", "traceback")  # environment variables with the prefix that other parts read

Pin = Annotated[int, Field(ge=0, le=27)]


class SettingsError(StationError):
    """A setting is unknown or has a value that it cannot have."""


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True)

    source: str | None = Field(
        default=None, description="`picamera`, `usb:N`, a video, a folder of frames, or `none`. Unset: the Pi's camera."
    )
    demo: bool = Field(default=False, description="Draw a simulated tray instead of using a camera.")
    demo_pause_s: float = Field(default=6, ge=0, le=3600, description="Between the demo's throws. 0: only when asked.")
    host: str = Field(
        default="127.0.0.1", min_length=1, description="The address to listen on. `0.0.0.0` lets phones join."
    )
    port: int = Field(default=8080, ge=0, le=65535, description="The port of the pages and the HTTP API.")
    host_names: tuple[str, ...] = Field(
        default=(), description="Further names by which browsers may reach the station."
    )
    id: str = Field(default="table", description="The station's name in MQTT topics: letters, digits, `-` and `_`.")
    data: Path = Field(
        default_factory=lambda: default_data("table"),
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
    home_assistant_prefix: str = Field(
        default="homeassistant", pattern=r"^[\w/-]{1,100}$", description="Home Assistant's discovery prefix."
    )
    mains_hz: Literal[50, 60] = Field(
        default=50, description="The mains frequency, so that lamps do not flicker on camera."
    )
    button_pin: Pin | None = Field(default=None, description="The button's GPIO (BCM) number.")
    lamp_pin: Pin | None = Field(default=None, description="The GPIO number of the lamp's switch.")
    led_pin: Pin | None = Field(default=None, description="The status LED's GPIO number.")
    buzzer_pin: Pin | None = Field(default=None, description="The buzzer's GPIO number.")

    @property
    def profile_folder(self) -> Path:
        return self.profile or self.data / "profile"

    def broker(self) -> Broker | None:
        """The broker that is named, or None for the built-in one."""
        if self.mqtt is None:
            return None
        return Broker.parse(self.mqtt, self.mqtt_username, self.mqtt_password, self.mqtt_ca_file)

    @field_validator("id")
    @classmethod
    def _fits_a_topic(cls, name: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
            raise ValueError("it should be 1 to 64 letters, digits, - or _, since it is part of the MQTT topics")
        return name

    @field_validator("host_names", mode="before")
    @classmethod
    def _split_names(cls, names: Any) -> Any:
        return tuple(names.replace(",", " ").split()) if isinstance(names, str) else names

    @field_validator("*", mode="before")
    @classmethod
    def _is_no_flag(cls, value: Any, field: ValidationInfo) -> Any:
        """Or `lamp_pin = true` would quietly mean GPIO 1."""
        if isinstance(value, bool) and cls.model_fields[field.field_name or ""].annotation is not bool:
            raise ValueError("it is not a setting to switch on or off; give it a value, or leave it out")
        return value

    @field_validator("mains_hz", mode="before")
    @classmethod
    def _as_number(cls, hertz: Any) -> Any:
        return int(hertz) if isinstance(hertz, str) and hertz.strip().isdecimal() else hertz

    @model_validator(mode="after")
    def _pins_differ(self) -> Self:
        pins = [pin for pin in (self.button_pin, self.lamp_pin, self.led_pin, self.buzzer_pin) if pin is not None]
        for pin in pins:
            if pins.count(pin) > 1:
                raise ValueError(f"GPIO {pin} is set for two parts; give each its own pin")
        return self


PATHS = ("data", "profile", "mqtt_ca_file")


def default_data(station_id: str) -> Path:
    return platformdirs.user_data_path("dicestation", appauthor=False) / station_id


def default_file() -> Path:
    return platformdirs.user_config_path("dicestation", appauthor=False) / "config.toml"


def load_settings(config: Path | None = None, environment: Mapping[str, str] = os.environ, **flags: Any) -> Settings:
    """Read every layer. A flag that is None was not given."""
    variables = {
        name[len(PREFIX) :].lower(): value
        for name, value in environment.items()
        if name.upper().startswith(PREFIX) and value.strip()
    }
    if config is None and "config" in variables:
        config = Path(variables["config"].strip())
    elif config is None and os.path.isfile(default_file()):  # noqa: PTH113 - Path.is_file raises in a closed home
        config = default_file()

    given: dict[str, tuple[Any, str]] = {}  # name: its value, and where it was set
    for layer in (
        _from_file(config.expanduser()) if config else {},
        {name: (value, PREFIX + name.upper()) for name, value in variables.items() if name not in NOT_SETTINGS},
        {name: (value, f"--{name.replace('_', '-')}") for name, value in flags.items() if value is not None},
    ):
        for name, (_, origin) in layer.items():
            _require_known(name, origin)
        _let_win(layer, given)
        given |= layer
    values = {name: value for name, (value, _) in given.items() if value != ""}
    values |= {name: Path(str(values[name]).strip()).expanduser() for name in PATHS if _is_path(values.get(name))}
    try:
        settings = Settings(**values)
    except ValidationError as error:
        raise SettingsError(_complaint(error, given)) from None
    if "data" not in values:  # drawn dice stay out of the real history
        settings = settings.model_copy(update={"data": default_data(settings.id + ".demo" * settings.demo)})
    if settings.demo and settings.source:
        raise SettingsError("the demo draws its own tray, so it takes no source; drop one of the two")
    settings.broker()
    return settings


def _let_win(layer: Mapping[str, Any], given: dict[str, Any]) -> None:
    """`--demo` overrules the file's source, and `--source` the file's demo."""
    if "source" in layer:
        given.pop("demo", None)
    if "demo" in layer and str(layer["demo"][0]).strip().lower() in ("true", "1", "yes", "on"):
        given.pop("source", None)


def _is_path(value: Any) -> bool:
    return isinstance(value, str | Path)


def _from_file(path: Path) -> dict[str, tuple[Any, str]]:
    text = read_text(path)
    found: dict[str, tuple[Any, str]] = {}
    for key, value in _flattened(_parse_toml(text, path)):
        name = re.sub(r"[-\s]+", "_", key.strip().lower()).removeprefix("dicestation_").removeprefix("station_")
        name = "mqtt" if name == "mqtt_url" else name
        origin = f"{path}{_line_of(key, text)}"
        if name in found:
            raise SettingsError(f"{name} is set twice in {path}; keep one")
        if name in PATHS and isinstance(value, str) and value.strip():
            value = path.parent / Path(value.strip()).expanduser()
        found[name] = (value, origin)
    return found


def _parse_toml(text: str, path: Path) -> dict[str, Any]:
    tidy = text.replace("\u00a0", " ").replace("\ufeff", "")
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


def _complaint(error: ValidationError, given: Mapping[str, tuple[Any, str]]) -> str:
    first = error.errors()[0]
    problem = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if not first["loc"]:
        return problem
    name = str(first["loc"][0])
    value, origin = given[name]
    shown = "that" if name in ("mqtt", "mqtt_password") else repr(value)[:60]
    return f"{name} cannot be {shown} ({origin}): {problem}"
