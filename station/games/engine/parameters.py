"""A check's parameters, declared once. Validation, forms, the API's schema, the help and the docs all come from here.

Every type also reads its value from text, as it comes from a command line or a form.
"""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from station.games.engine.errors import RuleError, shown, unknown
from station.games.engine.words import listed

MAX_POOL = 100
MAX_SCORE = 1000
REQUIRED: Any = object()

_WHOLE_NUMBER = re.compile(r"\s*[+-]?[0-9]{1,18}\s*")
_BLANKS = (None, "", "none", "null")
_FLAG_WORDS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


def whole_number(value: object) -> int | None:
    """3, 3.0 and "3" are all 3. Anything else, `true` included, is None."""
    if type(value) is int:
        return value
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return int(value.strip()) if isinstance(value, str) and _WHOLE_NUMBER.fullmatch(value) else None


@dataclass(frozen=True)
class Parameter(ABC):
    """`carried` values are remembered per player: an outcome key of the same name fills them in for the next roll.

    They are kept in the `counter` of the parameter's name, unless another is named; "{trait}" stands for the value of
    the parameter `trait`. It is the counter `of` side "a", of side "b", or of the "target": b if there is one, else a.
    A parameter that names a counter and is not carried is filled in from it, and leaves it as it was.
    With a default of None it may be left blank. One that is not `listed` is left off forms.
    `quoted_as` is how results quote an opponent's value, so that a creature's can be kept from the public.
    """

    label: str
    _: KW_ONLY
    default: Any = REQUIRED
    carried: bool = False
    counter: str | None = None
    of: str = "a"
    listed: bool = True
    quoted_as: str = ""

    @abstractmethod
    def read(self, name: str, value: object) -> Any:
        """The value as the check takes it, or a RuleError that gives `name` and what it may be."""

    @abstractmethod
    def allowed(self) -> str:
        """What it may be, in words."""

    @abstractmethod
    def _form(self) -> dict[str, Any]: ...

    @abstractmethod
    def _schema(self) -> dict[str, Any]: ...

    def quoted(self, value: Any) -> str:
        return "" if value is None else self.quoted_as.format(value)

    def plus(self, value: Any, modifier: int) -> Any:
        """Its value with a modifier added, where it is a check's `modifier`."""
        return value + modifier

    def to_reach(self, value: Any, mark: int) -> Any:
        """Its value for a pass mark, where it is a check's `pass_mark`."""
        return mark

    def to_json(self, name: str) -> dict[str, Any]:
        """All that a form needs to draw this parameter."""
        required = self.default is REQUIRED
        common = {"name": name, "label": self.label, "required": required, "carried": self.carried}
        if self.carried or self.counter:
            common |= {"counter": self.counter or name, "of": self.of}
        return common | {"default": None if required else self.default, "listed": self.listed} | self._form()

    def json_schema(self) -> dict[str, Any]:
        return {"title": self.label} | self._schema() | ({} if self.default is REQUIRED else {"default": self.default})

    def _refusal(self, name: str, value: object) -> RuleError:
        return RuleError(f"{name} must be {self.allowed()}, not {shown(value)}")


@dataclass(frozen=True)
class Factor:
    """One line of a checklist. Of the lines that share a `group`, at most one applies."""

    label: str
    points: int
    group: str | None = None


@dataclass(frozen=True)
class Number(Parameter):
    """A whole number. `presets` are the book's named values; the ticked lines of a `checklist` add up to it."""

    low: int = 0
    high: int = MAX_SCORE
    presets: Mapping[str, int] = field(default_factory=dict)
    checklist: Sequence[Factor] = ()

    def read(self, name: str, value: object) -> int:
        number = value if type(value) is int else whole_number(value)
        if number is None and isinstance(value, str):
            number = next((points for word, points in self.presets.items() if slug(word) == slug(value)), None)
        if number is None or not self.low <= number <= self.high:
            raise self._refusal(name, value)
        return number

    def allowed(self) -> str:
        return f"a whole number from {self.low} to {self.high}"

    def _form(self) -> dict[str, Any]:
        return {
            "type": "number",
            "min": self.low,
            "max": self.high,
            "presets": [{"label": label, "value": value} for label, value in self.presets.items()],
            "checklist": [{"label": f.label, "points": f.points, "group": f.group} for f in self.checklist],
        }

    def _schema(self) -> dict[str, Any]:
        kind = ["integer", "null"] if self.default is None else "integer"
        return {"type": kind, "minimum": self.low, "maximum": self.high}


@dataclass(frozen=True)
class Pool(Number):
    """A number of dice."""

    high: int = MAX_POOL


@dataclass(frozen=True)
class Modifier(Number):
    """A number that may be negative."""

    low: int = -MAX_SCORE


@dataclass(frozen=True)
class Flag(Parameter):
    """Yes or no; no unless another default is given."""

    default: Any = field(default=False, kw_only=True)

    def read(self, name: str, value: object) -> bool:
        if isinstance(value, bool):
            return value
        word = value.strip().lower() if isinstance(value, str) else shown(value)
        if word not in _FLAG_WORDS:
            raise self._refusal(name, value)
        return _FLAG_WORDS[word]

    def allowed(self) -> str:
        return "true or false"

    def _form(self) -> dict[str, Any]:
        return {"type": "flag"}

    def _schema(self) -> dict[str, Any]:
        return {"type": "boolean"}


@dataclass(frozen=True)
class OneOf(Parameter):
    """One of several words. `labels` gives a word a longer name on a form."""

    options: Sequence[str] = ()
    labels: Mapping[str, str] = field(default_factory=dict)

    def read(self, name: str, value: object) -> str:
        if isinstance(value, str):
            if value in self.options:
                return value
            for option in self.options:
                if slug(option) == slug(value):
                    return option
        raise self._refusal(name, value)

    def allowed(self) -> str:
        return listed(self.options, "or")

    def _form(self) -> dict[str, Any]:
        labels = [self.labels.get(option, option.replace("-", " ").capitalize()) for option in self.options]
        options = [{"value": value, "label": label} for value, label in zip(self.options, labels, strict=True)]
        return {"type": "choice", "options": options}

    def _schema(self) -> dict[str, Any]:
        return {"type": "string", "enum": list(self.options)}


@dataclass(frozen=True)
class Text(Parameter):
    longest: int = 100
    examples: Sequence[str] = ()

    def read(self, name: str, value: object) -> str:
        if type(value) is int and abs(value) < 10**18:
            value = str(value)
        if isinstance(value, str) and len(value) > self.longest:
            raise RuleError(f"{name} is {len(value)} characters long; the limit is {self.longest}")
        if not isinstance(value, str) or not value.strip():
            raise self._refusal(name, value)
        try:
            value.encode()
        except UnicodeEncodeError:
            raise self._refusal(name, value) from None
        return value

    def allowed(self) -> str:
        return f"text of 1 to {self.longest} characters"

    def _form(self) -> dict[str, Any]:
        return {"type": "text", "max_length": self.longest, "examples": list(self.examples)}

    def _schema(self) -> dict[str, Any]:
        return {"type": "string", "minLength": 1, "maxLength": self.longest}


@dataclass(frozen=True)
class Record(Parameter):
    """Several named values. With `default=None` the whole record may be left out or null."""

    fields: Mapping[str, Parameter] = field(default_factory=dict)

    def read(self, name: str, value: object) -> dict[str, Any] | None:
        value = _from_text(value)
        if value is None and self.default is None:
            return None
        if not isinstance(value, dict):
            raise self._refusal(name, value)
        return read_all(self.fields, value, name, prefix=f"{name}.")

    def allowed(self) -> str:
        return f"an object with {listed(self.fields)}" + (", or null" if self.default is None else "")

    def _form(self) -> dict[str, Any]:
        fields = [declared.to_json(name) for name, declared in self.fields.items()]
        return {"type": "record", "nullable": self.default is None, "fields": fields}

    def _schema(self) -> dict[str, Any]:
        return object_schema(self.fields) | ({"type": ["object", "null"]} if self.default is None else {})


@dataclass(frozen=True)
class ListOf(Parameter):
    item: Parameter
    fewest: int = 0
    most: int = 100

    def read(self, name: str, value: object) -> list[Any]:
        value = _from_text(value)
        if not isinstance(value, list | tuple):
            raise self._refusal(name, value)
        if not self.fewest <= len(value) <= self.most:
            raise RuleError(f"{name} must be {self.allowed()}, not of {len(value)}")
        return [self.item.read(f"{name}[{index}]", entry) for index, entry in enumerate(value)]

    def allowed(self) -> str:
        return f"a list of {self.fewest} to {self.most} entries"

    def _form(self) -> dict[str, Any]:
        return {"type": "list", "min_items": self.fewest, "max_items": self.most, "item": self.item.to_json("item")}

    def _schema(self) -> dict[str, Any]:
        return {"type": "array", "items": self.item.json_schema(), "minItems": self.fewest, "maxItems": self.most}


def read_all(
    declared: Mapping[str, Parameter], given: Mapping[Any, object], owner: str, prefix: str = ""
) -> dict[str, Any]:
    """Every declared value, checked, with defaults filled in."""
    if not given.keys() <= declared.keys():
        given = _respelt(declared, given, owner)
    values = {}
    for name, parameter in declared.items():
        if name in given and (parameter.default is not None or given[name] not in _BLANKS):
            values[name] = parameter.read(prefix + name, given[name])
        elif parameter.default is REQUIRED:
            raise RuleError(f"{owner} needs {name}: {parameter.allowed()}")
        else:
            values[name] = parameter.default
    return values


def read_some(declared: Mapping[str, Parameter], given: Mapping[Any, object], owner: str) -> dict[str, Any]:
    """Only the values that are given, checked, under their declared names."""
    named = _respelt(declared, given, owner)
    return read_all({name: declared[name] for name in named}, named, owner)


def object_schema(declared: Mapping[str, Parameter]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {name: parameter.json_schema() for name, parameter in declared.items()},
        "required": [name for name, parameter in declared.items() if parameter.default is REQUIRED],
        "additionalProperties": False,
    }


def slug(name: str) -> str:
    """A name without the letter case, spaces and underscores that people vary."""
    return "-".join(name.lower().replace("_", " ").split())


def _respelt(declared: Mapping[str, Parameter], given: Mapping[Any, object], owner: str) -> dict[str, object]:
    names = {slug(name): name for name in declared}
    respelt: dict[str, object] = {}
    for key, value in given.items():
        name = names.get(slug(key)) if isinstance(key, str) else None
        if name is None:
            raise unknown("parameter", key, declared, f"{owner} has")
        if name in respelt:
            raise RuleError(f"{owner} was given {name} twice; give it once")
        respelt[name] = value
    return respelt


def _from_text(value: object) -> object:
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        return value
