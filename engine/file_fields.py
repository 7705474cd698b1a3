"""Reading the fields of a JSON object the way that many editors, and people, write them."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, TypeVar

from pydantic import FiniteFloat, TypeAdapter, ValidationError

_T = TypeVar("_T")
_FLAG = TypeAdapter(bool)
_NUMBER: TypeAdapter[float] = TypeAdapter(FiniteFloat)
_MAX_INTEGER = 2**31 - 1


class Fields:
    """A forgiving view of one JSON object, or of several where the earlier ones win.

    Names match whatever their case and separators, so `first_mes` finds `firstMes`. Each reader
    takes alternative names and uses the first that has a value; null is no value. A value that
    makes no sense for its field is passed over, and its name is added to `unreadable`.
    """

    def __init__(self, *layers: object, unreadable: set[str] | None = None) -> None:
        self.unreadable = set() if unreadable is None else unreadable
        self._values: dict[str, Any] = {}
        for layer in reversed(layers):
            if isinstance(layer, Mapping):
                self._values |= {
                    plain_name(name): value for name, value in layer.items() if value is not None
                }

    def has(self, *names: str) -> bool:
        return any(plain_name(name) in self._values for name in names)

    def get(self, *names: str) -> Any:
        return next((value for _, value in self._found(names)), None)

    def text(self, *names: str) -> str:
        """Text with Unix line ends and no blank edges. A list of lines is joined."""
        return "\n".join(self.texts(*names))

    def texts(self, *names: str) -> tuple[str, ...]:
        """A list of texts without the blank ones. A lone text is a list of one."""
        for name, value in self._found(names):
            texts = []
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, float):
                    texts.append(str(item).removesuffix(".0"))
                elif isinstance(item, str | int) and not isinstance(item, bool):
                    texts.append(str(item).replace("\r\n", "\n").replace("\r", "\n").strip())
                elif item:
                    self.unreadable.add(name)
            if any(texts):
                return tuple(filter(None, texts))
        return ()

    def flag(self, *names: str) -> bool | None:
        return self._parsed(_FLAG, names)

    def integer(self, *names: str, default: int) -> int:
        number = self._parsed(_NUMBER, names)
        return default if number is None else max(-_MAX_INTEGER, min(_MAX_INTEGER, round(number)))

    def decimal(self, *names: str, default: float) -> float:
        number = self._parsed(_NUMBER, names)
        return default if number is None else number

    def number(self, *names: str, default: float) -> float:
        """A whole number is an `int`, so that JSON spells it as the file did."""
        number = self._parsed(_NUMBER, names)
        return default if number is None else int(number) if number.is_integer() else number

    def mapping(self, *names: str) -> dict[str, Any]:
        for name, value in self._found(names):
            if isinstance(value, dict):
                return value
            if value:
                self.unreadable.add(name)
        return {}

    def _parsed(self, adapter: TypeAdapter[_T], names: tuple[str, ...]) -> _T | None:
        for name, value in self._found(names):
            try:
                return adapter.validate_python(value.strip() if isinstance(value, str) else value)
            except ValidationError:
                self.unreadable.add(name)
        return None

    def _found(self, names: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
        for name in names:
            value = self._values.get(plain_name(name))
            if value is not None and value != "":
                yield name, value


def without(document: dict[str, Any], *names: str) -> dict[str, Any]:
    """Less those fields, however they are spelled."""
    unwanted = set(map(plain_name, names))
    return {name: value for name, value in document.items() if plain_name(name) not in unwanted}


def plain_name(name: str) -> str:
    """A field's name without the case and separators that editors disagree on."""
    return _plain_name(name[:100])


@lru_cache(maxsize=1024)
def _plain_name(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "").replace(" ", "")
