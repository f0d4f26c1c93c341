"""The Foundry VTT module, as Foundry's installer fetches it."""

import io
import json
import zipfile
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request, Response

MODULE_ID = "dice-station"
SCRIPTS = Path(__file__).parents[1] / "foundry_module"

router = APIRouter(prefix="/foundry", include_in_schema=False)


@router.get("/module.json")
def manifest(request: Request) -> dict[str, Any]:
    """Give this route's address to Foundry's Install Module."""
    return {
        "id": MODULE_ID,
        "title": "Dice Station",
        "description": "Answers Foundry's rolls with real dice, read by a Dice Station.",
        "version": version("dicestation"),
        "compatibility": {"minimum": "13", "maximum": "14"},  # not "verified": it has not run in Foundry itself
        "esmodules": ["main.js"],
        "manifest": str(request.url_for("manifest")),
        "download": str(request.url_for("download")),
    }


@router.get("/module.zip")
def download(request: Request) -> Response:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("module.json", json.dumps(manifest(request), indent=2))
        for script in sorted(SCRIPTS.glob("*.js")):
            archive.writestr(script.name, script.read_bytes())
    return Response(packed.getvalue(), media_type="application/zip")
