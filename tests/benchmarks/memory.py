"""The station's memory, on Linux, for the largest photos that it accepts or refuses, and for 16 uploads at once.

It watches a camera meanwhile, and has read a throw from it, so that its own reader is loaded too.
"""

import io
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import PIL.Image

from tests.support.mosquitto import wait_until
from tests.support.phone_photos import drawn_throw
from tests.support.processes import StationProcess
from tests.support.streams import NetworkCamera
from vision.images import MAX_MEGAPIXELS, MEGAPIXELS_TO_SHRINK

QUICK_HEIC = {"enc_params": {"preset": "ultrafast"}, "tile_size": 512}
LARGEST = {  # each in the form that takes the most memory
    "JPEG": ("JPEG", "RGB", {}),
    "progressive JPEG": ("JPEG", "CMYK", {"progressive": True}),
    "PNG": ("PNG", "RGBA", {"compress_level": 1}),
    "HEIF": ("HEIF", "RGB", QUICK_HEIC),
    "WEBP": ("WEBP", "RGBA", {"method": 0}),
    "AVIF": ("AVIF", "RGBA", {"speed": 10, "subsampling": "4:4:4"}),
    "TIFF": ("TIFF", "RGBA", {"compression": "tiff_deflate", "strip_size": 2**31 - 1}),
}


def photo(megapixels, kind, mode, options, faces=(3,)):
    height = int((megapixels * 10**6 * 3 / 4) ** 0.5)
    picture = PIL.Image.fromarray(np.ascontiguousarray(drawn_throw(*faces)[..., ::-1])).convert(mode)
    picture.resize((height * 4 // 3, height), PIL.Image.Resampling.NEAREST).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        NetworkCamera("http", drawn_throw(6, size_px=(1920, 1080))) as camera,
        StationProcess(Path(folder), "--source", camera.address) as station,
    ):
        process = Path(f"/proc/{station.process.pid}")

        def megabytes(field):
            return int(re.search(rf"{field}:\s+(\d+)", (process / "status").read_text())[1]) * 1024 // 10**6

        def send(what, *photos):
            (process / "clear_refs").write_text("5")  # forgets the peak
            with ThreadPoolExecutor(len(photos)) as pool:
                replies = pool.map(lambda each: station.http.post("/api/photos", content=each, timeout=300), photos)
                statuses = sorted({reply.status_code for reply in replies})
            station.send("cancel")
            print(f"{what}: status {statuses}, peak {megabytes('VmHWM')} MB, then {megabytes('VmRSS')} MB", flush=True)

        wait_until(lambda: station.state()["camera"]["status"] == "watching")
        station.send("read-again").raise_for_status()
        wait_until(station.rolls)
        print(f"watching: {megabytes('VmRSS')} MB")
        send("ten small JPEGs", *(photo(1, *LARGEST["JPEG"], faces=[1 + n % 6, 1 + n // 6, 3, 4]) for n in range(10)))
        station.http.get("/api/fairness").raise_for_status()  # which, with 30 dice, loads its statistics
        print(f"with the Fairness page opened: {megabytes('VmRSS')} MB")
        for name, form in LARGEST.items():
            megapixels = MEGAPIXELS_TO_SHRINK.get(name, MAX_MEGAPIXELS)
            send(f"{name}, {megapixels} megapixels", photo(megapixels, *form))
        send("PNG, 99 megapixels", photo(99, "PNG", "L", {"compress_level": 1}))
        padded = [photo(12, *LARGEST["JPEG"], faces=[1 + n % 6]).ljust(24_000_000, b"\0") for n in range(16)]
        send("16 JPEGs of 24 MB at once", *padded)


if __name__ == "__main__":
    main()
