"""Between the classes in `results` and the messages of the same names."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, MutableSequence, Sequence
from dataclasses import fields, is_dataclass
from typing import Any

from google.protobuf.message import Message

from crazy8_sdk.client import results
from crazy8_sdk.client.results import R, Rows


def read(kind: type[R], message: Message, **given: Any) -> R:
    described = message.DESCRIPTOR.fields_by_name
    values = {
        field.name: None
        if described[field.name].has_presence and not message.HasField(field.name)
        else _value(getattr(message, field.name))
        for field in fields(kind)
        if field.name not in given
    }
    return kind(**values, **given)


def read_rows(kind: type[R], messages: Iterable[Message]) -> Rows[R]:
    return Rows(kind, (read(kind, message) for message in messages))


def read_people(kind: type[R], headings: Sequence[str], messages: Iterable[Any]) -> Rows[R]:
    """Rows whose `details` travel as cells, since a map would lose their order and repeat every heading."""
    return Rows(kind, (read(kind, row, details=dict(zip(headings, row.cells, strict=True))) for row in messages))


def plain_people(rows: Iterable[Any]) -> tuple[list[str], list[Any]]:
    """The headings and messages that `read_people` reads."""
    people = plain(list(rows))
    headings = list(dict.fromkeys(heading for person in people for heading in person["details"]))
    for person in people:
        details = person.pop("details")
        person["cells"] = [details.get(heading, "") for heading in headings]
    return headings, people


def _value(value: Any) -> Any:
    if isinstance(value, int | str | float):
        return value
    if isinstance(value, Message):
        return read(getattr(results, value.DESCRIPTOR.name), value)
    if isinstance(value, Mapping):
        return dict(sorted(value.items()))
    return tuple(map(_value, value)) if isinstance(value, MutableSequence) else value


def plain(value: Any) -> Any:
    """Results as dicts and lists, which both message constructors and `json` accept."""
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    if is_dataclass(value):
        return {name: plain(item) for name, item in vars(value).items()}
    return value
