"""amqtt's broker, which by itself queues without limit for a subscriber that has stalled."""

import asyncio

from amqtt.adapters import StreamReaderAdapter, StreamWriterAdapter
from amqtt.broker import Broker

UNREAD_BYTES = 8_000_000  # past this a subscriber is hung up on, so that it knows that it has missed something


class _BoundedWriter(StreamWriterAdapter):
    def __init__(self, writer: asyncio.StreamWriter) -> None:
        super().__init__(writer)
        self._transport = writer.transport
        # Writing then never waits, so all that is unread is in this one buffer.
        self._transport.set_write_buffer_limits(2**62)

    def write(self, data: bytes) -> None:
        if self._transport.get_write_buffer_size() > UNREAD_BYTES:
            self._transport.abort()
        if not self._transport.is_closing():
            super().write(data)


class BoundedBroker(Broker):
    async def stream_connected(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, listener_name: str
    ) -> None:
        await self.external_connected(StreamReaderAdapter(reader), _BoundedWriter(writer), listener_name)
