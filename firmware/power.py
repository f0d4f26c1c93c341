"""Rebooting the machine and switching it off, through systemd."""

import subprocess
from typing import Literal

Action = Literal["reboot", "poweroff"]


def switch(action: Action) -> None:
    """Returns once systemd has agreed. Raises OSError if it will not."""
    try:
        done = subprocess.run(["systemctl", "--no-ask-password", action], capture_output=True, text=True, timeout=30)
    except subprocess.TimeoutExpired:
        raise OSError("systemd did not answer; try again") from None
    if done.returncode:
        raise OSError(f"the machine refused ({done.stderr.strip().rstrip('.')}); run deploy/install.sh again")
