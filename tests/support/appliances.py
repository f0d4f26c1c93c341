"""A station that takes the machine for its own. What it would do to that machine goes to stand-ins."""

import contextlib

from station.runtime.appliance.clock import Clock
from station.runtime.appliance.facade import Machine
from station.runtime.assembly import Parts
from tests.support.network_manager import FakeNetworkManager
from tests.support.sites import serving


@contextlib.contextmanager
def appliance(folder, network=None, **settings):
    """It has had no network time, until a file `synchronized` is made in its `time_sync`."""
    network, switched, time_sync = network or FakeNetworkManager(), [], folder / "timesync"
    time_sync.mkdir()
    machine = Machine(network.wifi, Clock(time_sync), switched.append)
    with serving(folder, parts=Parts(machine=machine), **{"appliance": True, **settings}) as site:
        site.network, site.switched, site.time_sync = network, switched, time_sync
        yield site
