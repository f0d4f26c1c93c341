"""Photos of throws, and what teaching and calibration show."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Request, Response

from calibration.sheet import sheet_pdf
from station.web.access import may_change
from station.web.replies import JsonReply
from station.web.routes.context import NEEDS_TOKEN, View

Name = Annotated[str, Path(pattern=r"^[\w-]{1,80}$")]

router = APIRouter(prefix="/api", tags=["Pictures"])


class Jpeg(Response):
    media_type = "image/jpeg"


@router.get("/photos/{name}.jpg", summary="A throw's photo, unmarked", response_class=Jpeg)
def photo(view: View, name: Name) -> Jpeg:
    """The names are in a roll's `photos`, and each die's `box` is in the photo's pixels."""
    picture = view.photo(name)
    if picture is None:
        raise HTTPException(404, f"there is no photo {name}; the oldest are deleted to make room")
    return Jpeg(picture, headers={"Cache-Control": "private, max-age=60"})


@router.get("/lessons", summary="The faces that the station has been taught")
def lessons(view: View) -> JsonReply:
    return JsonReply({"lessons": view.lessons()})


@router.get("/lessons/{lesson}.jpg", summary="The picture of a taught face", response_class=Jpeg)
def lesson_picture(view: View, lesson: Name) -> Jpeg:
    picture = view.lesson_picture(lesson)
    if picture is None:
        raise HTTPException(404, f"there is no lesson {lesson}")
    return Jpeg(picture)


@router.get("/live.jpg", summary="What the camera sees now", response_class=Jpeg, dependencies=[NEEDS_TOKEN])
def live_view(view: View, request: Request) -> Response:
    """Needs the token, since it shows the room between throws too. Status 204 while there is no picture."""
    if not may_change(request):
        raise HTTPException(401, "the live view is for those who have scanned the QR code on the table's screen")
    return _if_any(view.live_view())


@router.get("/sphere-map.jpg", summary="The paint map being taught", response_class=Jpeg)
def sphere_map(view: View) -> Response:
    """Status 204 while no sphere is being taught."""
    return _if_any(view.sphere_map())


@router.get("/sphere-maps/{name}.jpg", summary="The paint map of a taught sphere", response_class=Jpeg)
def taught_sphere_map(view: View, name: Name) -> Jpeg:
    """Each of the state's `spheres` has its address as `map`."""
    picture = view.taught_sphere_map(name)
    if picture is None:
        raise HTTPException(404, f"there is no sphere map {name}; the state's spheres list those that there are")
    return Jpeg(picture, headers={"Cache-Control": "private, max-age=86400"})


@router.get("/marker-sheet.pdf", summary="The calibration sheet, to print", response_class=Response)
def marker_sheet() -> Response:
    return Response(sheet_pdf(), media_type="application/pdf")


def _if_any(picture: bytes | None) -> Response:
    return Response(status_code=204) if picture is None else Jpeg(picture)
