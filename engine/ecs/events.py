"""The event log. Each reader remembers how far it has read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any


@dataclass(slots=True)
class Posting:
    number: int
    kind: type
    events: list[Any] | Callable[[], Iterable[Any]]

    def made(self) -> list[Any]:
        if not isinstance(self.events, list):
            self.events = list(self.events())
        return self.events


class EventLog:
    def __init__(self) -> None:
        self.count = 0  # of postings ever made
        self.postings: list[Posting] = []

    def post(self, kind: type, events: list[Any] | Callable[[], Iterable[Any]]) -> None:
        """Add events, or a function that makes them: thousands then cost nothing unless read."""
        self.postings.append(Posting(self.count, kind, events))
        self.count += 1

    def read(self, kind: type, start: int, end: int) -> list[Any]:
        """The events of `kind` and its subclasses in the postings from `start` up to `end`."""
        return [
            event
            for posting in self.postings
            if start <= posting.number < end and issubclass(posting.kind, kind)
            for event in posting.made()
        ]

    def since(self, first: int) -> list[Posting]:
        """The postings from `first` on, numbered from 0. Events are shared, not copied."""
        kept = (each for each in self.postings if each.number >= first)
        return [Posting(each.number - first, each.kind, each.events) for each in kept]

    def replace(self, postings: list[Posting]) -> None:
        self.postings, self.count = list(postings), len(postings)

    def forget_before(self, number: int) -> None:
        del self.postings[: max(0, len(self.postings) - (self.count - number))]
