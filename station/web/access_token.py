"""One code that admits its holder, such as the players' token. It is kept on disk, to outlast a restart."""

import json
import logging
import secrets
from collections.abc import Callable
from pathlib import Path

from calibration.storage import write_atomically
from station.errors import describe

FORMAT = 1
SHORTEST = 12  # characters
UNLIKE_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"

log = logging.getLogger(__name__)


def code_to_scan() -> str:
    return secrets.token_urlsafe(16)


def code_to_type() -> str:
    """59 bits that can be entered with a television's remote control."""
    return "".join(secrets.choice(UNLIKE_LETTERS) for _ in range(SHORTEST))


class AccessToken:
    def __init__(self, path: Path, new_code: Callable[[], str] = code_to_scan) -> None:
        self._path, self._new_code = path, new_code
        self.value = ""
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] > FORMAT:
                log.warning("%s is from a newer Dice Station and is left alone; phones must scan the code again", path)
                self.value = new_code()
            elif isinstance(stored["token"], str) and len(stored["token"]) >= SHORTEST:
                self.value = stored["token"]
        except FileNotFoundError:
            pass
        except (OSError, ValueError, KeyError, TypeError):
            log.warning("%s cannot be read, so the token is renewed; phones must scan the code again", path)
        if not self.value:
            self.renew()

    def admits(self, offered: str) -> bool:
        return secrets.compare_digest(offered.encode(), self.value.encode())

    def renew(self) -> None:
        """Shut out everyone who has the old code."""
        self.value = self._new_code()
        try:
            self._path.unlink(missing_ok=True)  # even on a full disk, the old token must not return at the next start
            write_atomically(self._path, json.dumps({"format": FORMAT, "token": self.value}).encode(), private=True)
        except (OSError, ValueError) as error:
            log.warning("the token lasts only until the next start: %s", describe(error))
