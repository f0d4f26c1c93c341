"""What cheap cameras do to a picture."""

import cv2
import numpy as np
from numpy.random import Generator

from vision.pixels import Image
from vision.scenes.common.textures import log_uniform


def smeared(image: Image, length_px: float, angle_deg: float) -> Image:
    """Motion blur."""
    side = int(length_px) | 1
    kernel = np.zeros((side, side), np.float32)
    kernel[side // 2] = 1
    turned = cv2.warpAffine(kernel, cv2.getRotationMatrix2D((side // 2, side // 2), angle_deg, 1), (side, side))
    return cv2.filter2D(image, -1, turned / turned.sum())


def photographed(rng: Generator, image: Image, shrink: float, blur_px: float) -> Image:
    """The picture as a camera with `shrink` times the pixels across would give it, at its old size."""
    height, width = image.shape[:2]
    if blur_px > 0.3:
        image = cv2.GaussianBlur(image, (0, 0), blur_px)
    if shrink < 0.95:
        image = cv2.resize(image, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    gain, bias = log_uniform(rng, 0.6, 1.45), rng.uniform(-10, 24)
    if rng.random() < 0.1:  # burnt-out lights and crushed darks
        gain, bias = rng.uniform(1.4, 2.1), rng.uniform(-45, -5)
    sharpening = rng.uniform(0.3, 1.4) if rng.random() < 0.25 else 0.0
    soft = cv2.GaussianBlur(image, (5, 5), 1.2) if sharpening else image
    image = cv2.addWeighted(image, gain * (1 + sharpening), soft, -gain * sharpening, bias)
    noise = np.frombuffer(rng.bytes(image.size), np.uint8).reshape(image.shape)
    amount = log_uniform(rng, 0.01, 0.11)
    image = cv2.addWeighted(image, 1, noise, amount, -127.5 * amount)
    if rng.random() < 0.7:
        _, packed = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 96))])
        image = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)
