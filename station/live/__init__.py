"""The running station: the table joined to its history, camera, rig and pins. All the threads are here."""
