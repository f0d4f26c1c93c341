"""Where an MQTT broker is and how to log in to it."""

import ssl
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from station.errors import StationError, describe

DEFAULT_PORTS = {"mqtt": 1883, "mqtts": 8883}


@dataclass(frozen=True)
class Broker:
    host: str
    port: int = DEFAULT_PORTS["mqtt"]
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    tls: bool = False
    ca_file: Path | None = None

    @classmethod
    def parse(
        cls, url: str, user: str | None = None, password: str | None = None, ca_file: Path | None = None
    ) -> "Broker":
        """Read `mqtt://[USER:PASSWORD@]HOST[:PORT]`, or `mqtts://` for TLS. A login in the address comes first."""
        # The address may hold a password, so no complaint repeats it.
        complaint = StationError("the broker's address should read mqtt://HOST:PORT, or mqtts://HOST:PORT for TLS")
        url = url.strip()
        try:
            parts = urlsplit(url if "://" in url else f"mqtt://{url}")
            host, port = parts.hostname, parts.port
            if host:
                host.encode("idna")
        except ValueError:
            raise complaint from None
        if parts.scheme not in DEFAULT_PORTS or not host or " " in host or port == 0 or parts.path.strip("/"):
            raise complaint
        if ca_file and parts.scheme != "mqtts":
            raise StationError("a certificate authority is set, but the broker's address does not begin with mqtts://")
        broker = cls(
            host=host,
            port=port or DEFAULT_PORTS[parts.scheme],
            user=unquote(parts.username) if parts.username else user,
            password=unquote(parts.password) if parts.password else password,
            tls=parts.scheme == "mqtts",
            ca_file=ca_file,
        )
        if broker.password and not broker.user:
            raise StationError("the broker has a password but no user name; set mqtt_username too")
        if ca_file:
            broker.tls_context()
        return broker

    @property
    def url(self) -> str:
        """The address without its login, fit to show."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'mqtts' if self.tls else 'mqtt'}://{host}:{self.port}"

    def tls_context(self) -> ssl.SSLContext:
        """Checks the broker's certificate and name against `ca_file`, or against the system's authorities."""
        try:
            return ssl.create_default_context(cafile=self.ca_file)
        except OSError as error:
            reason = "it holds no certificate" if isinstance(error, ssl.SSLError) else describe(error)
            raise StationError(f"cannot use {self.ca_file}: {reason}; name the authority's PEM file") from error
