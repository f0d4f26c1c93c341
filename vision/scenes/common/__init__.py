"""What all drawn scenes share: floors, hands, textures and the camera's faults."""
