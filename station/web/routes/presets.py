"""A player's presets as the text that the command `set-presets` takes."""

from fastapi import APIRouter
from pydantic import BaseModel

from station.games import presets
from station.web.replies import JsonReply, refusal
from station.web.routes.context import View

router = APIRouter(prefix="/api", tags=["Play"])


class PresetsText(BaseModel):
    text: str


@router.get("/presets", summary="A player's presets as text", response_model=PresetsText)
def presets_as_text(view: View, player: str) -> JsonReply:
    for each in view.state()["players"]:
        if each["name"].casefold() == player.casefold():
            lines = (presets.Line(*(preset[name] for name in presets.Line._fields)) for preset in each["presets"])
            return JsonReply({"text": presets.write(lines)})
    return refusal(404, f"there is no player {player[:100]!r} at this table")
