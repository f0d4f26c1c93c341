"""HTTPS, with a certificate of the station's own. Browsers open a camera only over it, or on their own machine."""

import contextlib
import ipaddress
import logging
import socket
import ssl
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from calibration.errors import ProfileError
from calibration.storage import write_atomically
from station.errors import StationError
from station.web.listening import ServerThread, listen, network_url, with_loopback

USUAL_PORT = 8443
FILE_NAME = "https.pem"
LIFE = timedelta(days=824)  # Apple refuses any that lasts over 825 days
BACKDATED = timedelta(days=30)  # the station's clock may be ahead of the phone's

log = logging.getLogger(__name__)


def add_https(thread: ServerThread, host: str, port: int | None, data_dir: Path, names: Iterable[str]) -> int | None:
    """Returns the port, or None if there can be no certificate. Raises StationError if a port that was set is taken."""
    own = urlsplit(network_url(host, 0) or "").hostname or "127.0.0.1"
    try:
        certificate = kept_certificate(data_dir, (own, "localhost", *names))
    except ProfileError as error:
        log.warning("no phone can be the camera, for want of a certificate: %s", error)
        return None
    listener = _listen(host, port)
    thread.add(with_loopback(listener), certificate)
    return int(listener.getsockname()[1])


def _listen(host: str, port: int | None) -> socket.socket:
    if port is not None:
        return listen(host, port, "--https-port")
    try:
        return listen(host, USUAL_PORT)
    except StationError:
        return listen(host, 0)


def kept_certificate(data_dir: Path, hosts: Iterable[str]) -> Path:
    """The file of the key and certificate. Raises ProfileError if one is needed and cannot be written.

    Phones remember that they accepted it, so it is replaced only when it is damaged or has run out, and not when the
    station's address changes.
    """
    path, now = data_dir / FILE_NAME, datetime.now(UTC)
    with contextlib.suppress(OSError, ValueError):
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(path, password="")
        if x509.load_pem_x509_certificate(path.read_bytes()).not_valid_after_utc > now:
            return path
    write_atomically(path, self_signed(hosts, now), private=True)
    return path


def self_signed(hosts: Iterable[str], now: datetime) -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Dice Station")])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - BACKDATED)
        .not_valid_after(now - BACKDATED + LIFE)
        .add_extension(x509.SubjectAlternativeName(_named(host) for host in hosts if host.isascii()), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private + certificate.public_bytes(pem)


def _named(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)
