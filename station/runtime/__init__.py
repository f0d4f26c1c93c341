"""The running station: its threads and services, put together in `assembly`."""
