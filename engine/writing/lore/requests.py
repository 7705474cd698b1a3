"""Whether a player's message asks for something to be written down, or deleted."""

import re
from dataclasses import dataclass

_WRITE = re.compile(r"(?:^|[.!?] )(?:please )?(?:remember this|note that down)|记下来", re.I)
_DELETE = re.compile(r"(?:^|[.!?] )(?:please )?delete that|删掉", re.I)


@dataclass(frozen=True, slots=True)
class Request:
    write: bool = False
    delete: bool = False
    several: bool = False


def request_in(text: str) -> Request:
    return Request(bool(_WRITE.search(text)), bool(_DELETE.search(text)))
