"""The station: games, the table, history, the feed, the pages and the command line."""

import os

# OpenCV's threads spin between jobs, which doubles the cost of watching a still tray. It reads these as it loads.
os.environ.setdefault("OPENCV_THREAD_POOL_ACTIVE_WAIT_WORKER", "0")
os.environ.setdefault("OPENCV_THREAD_POOL_ACTIVE_WAIT_MAIN", "0")
