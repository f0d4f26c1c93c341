"""The broker: can the station reach it, log in, and publish?"""

import threading

from station.doctor.diagnosis import Diagnosis
from station.feed.connection import Connection
from station.settings import Settings

CONNECT_S = 8.0
ECHO_S = 3.0


def check_broker(settings: Settings) -> Diagnosis:
    broker = settings.broker()
    if broker is None:
        return Diagnosis("broker", "ok", "none is named, so the station runs its own, for this machine only")
    topic, answered, echoed = f"dicestation/{settings.id}/doctor", threading.Event(), threading.Event()
    connection = Connection(broker, [topic], on_message=lambda *_: echoed.set(), on_change=lambda _: answered.set())
    connection.start()
    try:
        answered.wait(CONNECT_S)
        if not connection.connected:
            fault = connection.fault or "no answer"
            remedy = "Check the mqtt settings, and that the broker runs (systemctl status mosquitto)."
            return Diagnosis("broker", "fault", f"{broker.url}: {fault}. {remedy}")
        # MQTT 3.1.1 acknowledges even a message that the broker's ACL drops, so listen for our own.
        connection.deliver([(topic, "are you there?", False)], ECHO_S)
        if not echoed.wait(ECHO_S):
            remedy = f"Use a login that may read and write dicestation/{settings.id}/#."
            return Diagnosis("broker", "fault", f"{broker.url} takes the login but drops its messages. {remedy}")
    finally:
        connection.stop()
    return Diagnosis("broker", "ok", f"{broker.url} takes the login and passes a message on")
