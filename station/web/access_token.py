"""What a QR code carries: the players' token, or the game master's key. It is kept on disk, to outlast a restart."""

import json
import logging
import os
import secrets
from pathlib import Path

FORMAT = 1
TOKEN_BYTES = 16

log = logging.getLogger(__name__)


class AccessToken:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.value = ""
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] > FORMAT:
                log.warning("%s is from a newer Dice Station and is left alone; phones must scan the code again", path)
                self.value = secrets.token_urlsafe(TOKEN_BYTES)
            elif isinstance(stored["token"], str) and len(stored["token"]) >= TOKEN_BYTES:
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
        """Shut out every phone until it scans the new code."""
        self.value = secrets.token_urlsafe(TOKEN_BYTES)
        draft = self._path.with_suffix(".new")
        try:
            self._path.unlink(missing_ok=True)  # even on a full disk, the old token must not return at the next start
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
                json.dump({"format": FORMAT, "token": self.value}, file)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self._path)
        except OSError as error:
            log.warning("the token lasts only until the next start: cannot write %s (%s)", self._path, error.strerror)
