"""A row for each time that a backup was restored into this database."""

from engine.store.schema import moment, numbered

restores = numbered("restores", moment("restored_at"))
