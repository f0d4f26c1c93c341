"""Routes that take a JSON body."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException

from station.web.replies import NOT_JSON, first_problem, refusal


class JsonRoute(APIRoute):
    """The body is JSON whatever its Content-Type, so that `curl -d` works as it is."""

    def refuse(self, problem: str) -> Response:
        """The reply to a body that does not fit the route's model."""
        return refusal(400, problem)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()

        async def handle(request: Request) -> Response:
            MutableHeaders(scope=request.scope)["content-type"] = "application/json"
            try:
                return await handler(Request(request.scope, request.receive))
            except RequestValidationError as error:
                return self.refuse(first_problem(error))
            except HTTPException as error:
                if isinstance(error.__cause__, ValueError | RecursionError):  # how FastAPI reports the worst of JSON
                    return self.refuse(NOT_JSON)
                raise

        return handle
