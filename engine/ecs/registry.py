"""Keeps a storage and an esper world in agreement, whichever of the two a game edits.

esper has no hooks, but a query's cached list stays the same object until the structure changes.
Asking for a type that is never attached therefore detects a plain esper call at almost no cost.
"""

import itertools
import weakref
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Literal, NamedTuple

import esper
import numpy as np

from ..errors import SetupError
from ..jit import Rows
from .storage import Storage, Table

_names = (f"carom-{number}" for number in itertools.count(1))
_abandoned: list[str] = []  # esper worlds that were still current when their World was collected


class _NeverAttached:
    pass


class Notice(NamedTuple):
    hook: Literal["on_add", "on_remove"]
    entity: int
    component: Any


class Registry:
    """Every structural change goes through here, after a `sync`."""

    stepping: ClassVar[list["Registry"]] = []  # innermost last

    def __init__(self, storage: Storage) -> None:
        self.storage = storage
        self.observed: list[Table] = []  # whose additions and removals go into `notices`
        self.notices: deque[Notice] = deque()
        self.after_rescan: Callable[[], None] = lambda: None
        self.name = next(_names)
        self.is_open = True
        self._free = weakref.finalize(self, _abandon, self.name)
        self._free.atexit = False
        self.last_id = 0
        self.structure: tuple[object, Any] = (None, None)  # what the last snapshot found, and when
        self._token: object = None
        self.sync()
        self.knows_last_id = True  # plain esper calls can use up ids unseen

    def shut(self) -> None:
        """Close now, rather than when collected."""
        if esper.current_world == self.name:
            esper.switch_world("default")
        self.is_open = False
        self._free()

    @classmethod
    def hand_back(cls) -> None:
        """Give esper back to the world that is mid-step, if there is one."""
        if cls.stepping and cls.stepping[-1].is_open:
            cls.stepping[-1].enter()

    def enter(self) -> None:
        """Make this the world that esper's functions act on."""
        if esper.current_world != self.name:
            if not self.is_open:
                raise SetupError("This world has been closed. Make a new one.")
            esper.switch_world(self.name)
            while _abandoned:
                _abandon(_abandoned.pop())

    def sync(self) -> None:
        """Take in whatever plain esper calls have changed."""
        elsewhere = esper.current_world != self.name
        if elsewhere:
            self.enter()
        if esper.get_component(_NeverAttached) is not self._token:
            self._rescan()
        if elsewhere:
            self._accept_esper_state()

    def flush(self) -> None:
        """Carry out esper's deferred deletions."""
        if esper.current_world != self.name:
            self.enter()
        try:
            esper.clear_dead_entities()
        except KeyError:  # a dead entity was deleted again, and esper would now fail for ever
            self._recover()
        if esper.get_component(_NeverAttached) is not self._token:
            self._rescan()

    def exists(self, entity: int) -> bool:
        self.enter()
        found = esper.entity_exists(entity)
        self._accept_esper_state()
        return found

    def create(self, components: Sequence[Any]) -> int:
        storage = self.storage
        if not storage.free:
            storage.reserve(1)
        if esper.current_world != self.name:
            self.enter()
        entity = self.last_id = esper.create_entity(*components)
        self._attach(entity, storage.admit(entity), components)
        self._accept_esper_state()
        return entity

    def create_many(self, count: int, copies: Mapping[type, list[Any]]) -> Rows:
        storage = self.storage
        storage.reserve(count)
        slots = np.array(storage.free[: -count - 1 : -1], np.int64)
        columns = [storage.table(cls).attach_many(slots, each) for cls, each in copies.items()]
        del storage.free[len(storage.free) - count :]
        self.enter()
        rows = zip(*columns, strict=True) if columns else [()] * count
        entities = list(itertools.starmap(esper.create_entity, rows))
        storage.entities[slots] = entities
        storage.slots.update(zip(entities, slots.tolist(), strict=True))
        self.last_id = max(self.last_id, *entities[-1:], 0)
        if observed := [table for table in self.observed if table.cls in copies]:
            for entity, slot in zip(entities, slots.tolist(), strict=True):
                self.notices += (Notice("on_add", entity, each.objects[slot]) for each in observed)
        self._accept_esper_state()
        return storage.entities[slots]

    def delete(self, entity: int) -> None:
        self.enter()
        if esper.entity_exists(entity):
            esper.delete_entity(entity, immediate=True)
            self._release(entity)
            if self.storage.owned:
                self._take_dependants([entity])
        elif entity in self.storage.slots:  # marked by esper, which must clear its own marks
            self.flush()
        self._accept_esper_state()

    def add(self, entity: int, component: Any) -> None:
        self.enter()
        esper.add_component(entity, component)
        self._attach(entity, self.storage.slots[entity], [component])
        self._accept_esper_state()

    def remove(self, entity: int, cls: type) -> Any:
        self.enter()
        esper.try_remove_component(entity, cls)
        self._accept_esper_state()
        return self._detach(self.storage.tables[cls], self.storage.slots[entity])

    def note_all_added(self, table: Table) -> None:
        chosen = self.storage.selection((table.cls,))
        for entity, slot in zip(chosen.entities.tolist(), chosen.slots.tolist(), strict=True):
            self.notices.append(Notice("on_add", entity, table.objects[slot]))

    def disown(self, entity: int, cls: type) -> bool:
        """Take away a component that has lost an owner. True if its entity went with it.

        It does, unless it is one of the owners itself, as a body that holds its own joint is.
        """
        component = self.storage.tables[cls].objects[self.storage.slots[entity]]
        if entity in self.storage.tables[cls].schema.owners_of(component):
            self.remove(entity, cls)
            return False
        self.enter()
        if esper.entity_exists(entity):  # otherwise esper has it marked, and will delete it
            esper.delete_entity(entity, immediate=True)
            self._release(entity)
        self._accept_esper_state()
        return True

    def _take_dependants(self, gone: list[int]) -> None:
        storage = self.storage
        for entity, cls in storage.dependants(gone):  # which grows, as dependants have their own
            slot = storage.slots.get(entity)
            if slot is not None and storage.tables[cls].present[slot] and self.disown(entity, cls):
                gone.append(entity)

    def rebuild(self, last_id: int) -> None:
        """Refill esper from the storage. It only counts upwards, so this costs O(last_id)."""
        self.enter()
        esper.clear_database()
        slots, tables = self.storage.slots, self.storage.tables.values()
        for entity in range(1, last_id + 1):
            if entity in slots:
                held = (table.objects[slots[entity]] for table in tables)
                esper.create_entity(*(each for each in held if each is not None))
            else:
                esper.delete_entity(esper.create_entity(), immediate=True)
        self.last_id, self.knows_last_id = last_id, True
        self._accept_esper_state()

    def find_last_id(self) -> None:
        """The only way to ask esper is to use up the next id, which then has to be undone."""
        if not self.knows_last_id:
            self.enter()
            self.rebuild(esper.create_entity() - 1)

    def _attach(self, entity: int, slot: int, components: Sequence[Any]) -> None:
        tables = self.storage.tables
        for component in components:
            table = tables.get(type(component)) or self.storage.table(type(component))
            notifies = self.observed and table in self.observed
            if notifies and table.objects[slot] is component:
                continue
            if notifies and table.objects[slot] is not None:
                self._detach(table, slot)
            if (attached := table.attach(slot, component)) is not component:
                esper.add_component(entity, attached)
            if notifies:
                self.notices.append(Notice("on_add", entity, attached))

    def _detach(self, table: Table, slot: int) -> Any:
        component = table.detach(slot)
        if table in self.observed:
            self.notices.append(Notice("on_remove", int(self.storage.entities[slot]), component))
        return component

    def _release(self, entity: int) -> None:
        for table in self.observed:
            if table.objects[slot := self.storage.slots[entity]] is not None:
                self._detach(table, slot)
        self.storage.release(entity)

    def _accept_esper_state(self) -> None:
        """Accept esper's state as known, and give esper back to a world that is mid-step."""
        self._token = esper.get_component(_NeverAttached)
        if self.stepping and self.stepping[-1] is not self:
            self.hand_back()

    def _rescan(self) -> None:
        storage = self.storage
        held: dict[int, tuple[Any, ...]] = {
            entity: esper.components_for_entity(entity) for entity in esper.get_entities()
        }
        gone = [entity for entity in storage.slots if entity not in held]
        for entity in gone:
            self._release(entity)
        # Removals go first, so that a component moved to another entity stays the same object.
        unplaced = {(entity, id(each)): each for entity in held for each in held[entity]}
        owners = storage.entities.tolist()
        for table in storage.tables.values():
            for slot in table.present.nonzero()[0].tolist():
                if unplaced.pop((owners[slot], id(table.objects[slot])), None) is None:
                    self._detach(table, slot)
        for entity in [entity for entity in held if entity not in storage.slots]:
            storage.admit(entity)
        for (entity, _), component in unplaced.items():
            self._attach(entity, storage.slots[entity], [component])
        self.last_id, self.knows_last_id = max(self.last_id, max(held, default=0)), False
        if storage.owned:
            self._take_dependants(gone)
            self.enter()
        self._token = esper.get_component(_NeverAttached)
        self.after_rescan()

    def _recover(self) -> None:
        self._rescan()
        gone = [each for each in self.storage.slots if not esper.entity_exists(each)]
        for entity in gone:
            self._release(entity)
        self.rebuild(esper.create_entity() - 1)
        self._take_dependants(gone)


def _abandon(name: str) -> None:
    """Free an esper world. The collector can call this inside esper, so it must not switch."""
    if esper.current_world == name:
        _abandoned.append(name)
    elif name in esper.list_worlds():
        esper.delete_world(name)
