"""`dicestation run` in a process of its own, driven over HTTP as another tool would."""

import os
import subprocess
import sys

import httpx

from tests.support.mosquitto import PATIENCE_S, free_port, wait_until

ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("DICESTATION_")}


class StationProcess:
    """Use in a `with`. It may be killed and started again, on the same port and data."""

    def __init__(self, folder, *flags, environment=None):
        self.port, self.data, self.log = free_port(), folder / "data", folder / "station.log"
        self.http = httpx.Client(base_url=f"http://127.0.0.1:{self.port}", timeout=PATIENCE_S, trust_env=False)
        source = () if {"--source", "--demo"} & set(flags) else ("--source", "none")
        self.arguments = [str(word) for word in ("run", "--port", self.port, "--data", self.data, *source, *flags)]
        self.environment = ENVIRONMENT | {"DICESTATION_BROKER_PORT": "0"} | (environment or {})
        self.process = None

    def launch(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "station", *self.arguments], stdout=log, stderr=log, env=self.environment
            )

    def start(self):
        self.launch()
        wait_until(self._serves, 4 * PATIENCE_S)

    def _serves(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return self.http.get("/api/state").is_success
        except httpx.TransportError:
            return False

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        return self.process.wait(PATIENCE_S)

    def send(self, type_, /, **fields):
        return self.http.post("/api/commands", json={"type": type_, **fields})

    def state(self):
        return self.http.get("/api/state").json()

    def rolls(self, limit=1000):
        return self.http.get("/api/rolls", params={"limit": limit}).json()["rolls"]

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        self.http.close()
