"""Records are never changed, so what is worked out from one holds for as long as it is the same object."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def by_identity(size: int) -> Callable[[Function], Function]:
    """Remember a function's results by which objects its arguments are. Past `size` results, it starts afresh."""

    def decorate(function: Function) -> Function:
        known: dict[tuple[int, ...], tuple[Any, Any]] = {}

        @wraps(function)
        def remembering(*arguments: Any) -> Any:
            key = tuple(map(id, arguments))
            if (found := known.get(key)) is None:
                if len(known) >= size:
                    known.clear()
                found = known[key] = function(*arguments), arguments  # which are kept, so that no id is reused
            return found[0]

        return cast(Function, remembering)

    return decorate
