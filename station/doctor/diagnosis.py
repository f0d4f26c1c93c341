"""What a check finds."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Diagnosis:
    name: str
    status: Literal["ok", "note", "fault"]  # a note is worth acting on, but play works
    text: str  # for a note or a fault, it ends with the remedy
