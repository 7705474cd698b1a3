"""How large the state may grow, whether the scribe, a host or a card writes it."""

MAX_COUNT = 999_999_999
MAX_NAME_LENGTH = 80
MAX_TEXT_LENGTH = 200
MAX_ROSTER = 300
MAX_ITEMS = 60
MAX_FLAGS = 60
MAX_THREADS = 40
MAX_SCENES = 80
MAX_ARCS = 20
MAX_EVENTS = 40
MAX_LISTED = 12
"""Of a character's secrets or relationships, a scene's triggers, appointments, or departures."""
MAX_VALUES = 500
"""Of a card's own variables, their groups included."""
MAX_VALUE_DEPTH = 8
MAX_VALUE_LENGTH = 500
MAX_VALUE_NUMBER = 10**15
MAX_VALUES_LENGTH = 60_000
