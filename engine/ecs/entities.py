"""The half of a world that holds entities: spawning, looking up, querying and batching."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar, overload

from .. import checks
from ..errors import BadTypeError, NotFoundError
from ..jit import Rows
from ..limits import MAX_ENTITIES
from .batch import Batch
from .component import Component
from .registry import Registry
from .storage import Selection, Storage

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")
E = TypeVar("E")
Without = type | Iterable[type]


class Entities:
    def __init__(self, units_per_metre: float) -> None:
        self._storage = Storage(units_per_metre)
        self._registry = Registry(self._storage)
        self._routine: set[tuple[type, ...]] = set()  # kinds that spawn together with no more ado

    def __len__(self) -> int:
        """How many entities are alive."""
        self._registry.sync()
        return len(self._storage.slots)

    def __bool__(self) -> bool:
        return True

    def activate(self) -> None:
        """Make esper's own functions act on this world. Using a world in any way does the same."""
        self._registry.sync()

    def spawn(self, *components: object) -> int:
        """Make an entity from any objects, one of each type. Its id is never used again."""
        self._registry.sync()
        if (kinds := (*map(type, components),)) not in self._routine:
            _check_components(components)
            if any(map(self._needs_welcome, kinds)):
                return self._registry.create(self._welcome(components))
            self._routine.add(kinds)
        return self._registry.create(components)

    def spawn_many(self, count: int, *templates: object) -> Rows:
        """Make `count` entities, each with its own copy of `templates`. Returns their ids."""
        count = checks.integer("count", count, 0, MAX_ENTITIES)
        _check_components(templates)
        self._storage.reserve(count)
        copies = {type(template): _copies(template, count) for template in self._welcome(templates)}
        self._registry.sync()
        return self._registry.create_many(count, copies)

    def despawn(self, entity: int) -> None:
        """Remove an entity at once. It is safe at any moment, and twice."""
        entity = checks.integer("entity", entity)
        self._registry.sync()
        self._registry.delete(entity)

    def alive(self, entity: int) -> bool:
        """Whether the entity exists. None and 0, which stand for no entity, are never alive."""
        self._registry.sync()
        return entity is not None and self._registry.exists(checks.integer("entity", entity))

    def get(self, entity: int, kind: type[A]) -> A:
        """The entity's component of type `kind`. `try_get` gives None instead of an error."""
        component = self.try_get(entity, kind)
        if component is None:
            self._slot(entity)
            raise NotFoundError(
                f"Entity {entity} has no {kind.__name__}. Add one, or use try_get or has."
            )
        return component

    def try_get(self, entity: int, kind: type[A]) -> A | None:
        """The entity's component of type `kind`, or None if it has none or is dead."""
        self._registry.sync()
        try:
            component: A | None = self._storage.tables[kind].objects[self._storage.slots[entity]]
        except (KeyError, TypeError):
            _check_kinds([kind])
            if type(entity) is not int and entity is not None:
                checks.integer("entity", entity)
            return None
        return component

    def has(self, entity: int, *kinds: type) -> bool:
        """Whether the entity is alive and has every one of `kinds`."""
        return all(self.try_get(entity, kind) is not None for kind in kinds) and self.alive(entity)

    def components(self, entity: int) -> list[object]:
        """All of the entity's components, in order of their types' names."""
        slot = self._slot(entity)
        held = [
            table.objects[slot] for table in self._storage.tables.values() if table.present[slot]
        ]
        return sorted(held, key=lambda component: type(component).__name__)

    def add(self, entity: int, *components: object) -> None:
        """Give components to an entity, in place of any of the same types."""
        _check_components(components)
        self._slot(entity)
        for at, component in enumerate(self._welcome(components)):
            if at < len(components) or not self.has(entity, type(component)):
                self._registry.add(int(entity), component)

    def remove(self, entity: int, kind: type[A]) -> A:
        """Take a component from an entity and return it. It keeps its values."""
        self.get(entity, kind)
        removed: A = self._registry.remove(entity, kind)
        return removed

    @overload
    def query(self, a: type[A], /, *, without: Without = ()) -> Iterator[tuple[int, A]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], /, *, without: Without = ()
    ) -> Iterator[tuple[int, A, B]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], c: type[C], /, *, without: Without = ()
    ) -> Iterator[tuple[int, A, B, C]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], c: type[C], d: type[D], /, *, without: Without = ()
    ) -> Iterator[tuple[int, A, B, C, D]]: ...
    @overload
    def query(
        self,
        a: type[A],
        b: type[B],
        c: type[C],
        d: type[D],
        e: type[E],
        /,
        *,
        without: Without = (),
    ) -> Iterator[tuple[int, A, B, C, D, E]]: ...
    @overload
    def query(
        self,
        a: type,
        b: type,
        c: type,
        d: type,
        e: type,
        f: type,
        /,
        *more: type,
        without: Without = (),
    ) -> Iterator[tuple[Any, ...]]: ...
    def query(self, *kinds: type, without: Without = ()) -> Iterator[tuple[Any, ...]]:
        """Yield `(entity, a, b, ...)` in id order for entities with all of `kinds`.

        An entity spawned meanwhile is not visited; one that stops matching is passed over.
        """
        excluded = _as_kinds(without)
        return self._visit(self._select(kinds, excluded), self._storage.version, kinds, excluded)

    def count(self, *kinds: type, without: Without = ()) -> int:
        """How many entities `query` would yield."""
        return len(self._select(kinds, _as_kinds(without)).entities)

    def batch(self, *kinds: type, without: Without = ()) -> Batch:
        """Every field of `kinds` as numpy arrays, rows in id order, written back on exit.

            with world.batch(Transform, Velocity) as (t, v):
                v.linear -= t.position * dt

        `t.entities` holds the ids. A batch is a tuple even of one kind: `as (t,)`.
        """
        chosen = self._select(kinds, _as_kinds(without))
        return Batch([self._storage.tables[kind] for kind in kinds], chosen)

    def _needs_welcome(self, kind: type) -> bool:
        return issubclass(kind, Component) and bool(kind._owners or kind._companion)

    def _welcome(self, components: tuple[object, ...]) -> tuple[object, ...]:
        """Check what `components` refer to, and add any companions that are not among them."""
        for component in components:
            if isinstance(component, Component):
                for name in component._owners:
                    if getattr(component, name):
                        self._slot(getattr(component, name))
                kind = component._companion
                if kind and kind not in map(type, components) and component._wants_companion():
                    components = (*components, kind())
        return components

    def _select(self, kinds: Sequence[type], without: Sequence[type]) -> Selection:
        if not kinds:
            raise BadTypeError("Name at least one type of component, as in query(Transform).")
        _check_kinds((*kinds, *without))
        self._registry.sync()
        return self._storage.selection(kinds, without)

    def _visit(
        self, chosen: Selection, version: int, kinds: Sequence[type], without: Sequence[type]
    ) -> Iterator[tuple[Any, ...]]:
        storage, sync, slots = self._storage, self._registry.sync, chosen.slots.tolist()
        wanted = [storage.tables[kind].objects for kind in kinds]
        excluded = [storage.tables[kind].objects for kind in without]

        def still_matches(entity: int) -> bool:
            slot = storage.slots.get(entity)
            if slot is None:
                return False
            for objects in wanted:
                if objects[slot] is None:
                    return False
            return not excluded or all(objects[slot] is None for objects in excluded)

        sync()
        # `map` is lazy, so each row is read just before it is yielded.
        held = [map(objects.__getitem__, slots) for objects in wanted]
        for row in zip(chosen.entities.tolist(), *held, strict=True):
            if storage.version == version or still_matches(row[0]):
                yield row
                sync()

    def _slot(self, entity: int) -> int:
        self._registry.sync()
        slot = self._storage.slots.get(checks.integer("entity", entity))
        if slot is None:
            fate = "was despawned" if 0 < entity <= self._registry.last_id else "was never spawned"
            raise NotFoundError(f"Entity {entity} {fate}. Check world.alive(entity) first.")
        return slot


def _as_kinds(without: Without) -> tuple[type, ...]:
    if type(without) is tuple:
        return without
    if isinstance(without, type | str) or not isinstance(without, Iterable):
        return (without,)
    return tuple(without)


def _copies(template: object, count: int) -> list[Any]:
    """What `Table.attach_many` takes. An immutable object that is its own copy is shared."""
    if isinstance(template, Component):
        return [template]
    try:
        if copy.deepcopy(template) is template:
            return [template] * count
        return [copy.deepcopy(template) for _ in range(count)]
    except (TypeError, copy.Error) as error:
        raise BadTypeError(
            f"spawn_many cannot copy this {type(template).__name__}: {error}. Call spawn in a loop."
        ) from error


def _check_kinds(kinds: Iterable[Any]) -> None:
    for kind in kinds:
        if not isinstance(kind, type):
            raise BadTypeError(f"Expected a type of component, such as Transform, not {kind!r}.")


def _check_components(components: Sequence[object]) -> None:
    kinds = set(map(type, components))
    for component in components:
        if isinstance(component, type):
            raise BadTypeError(
                f"{component.__name__} is a class. Pass one: {component.__name__}()."
            )
        if component is None:
            raise BadTypeError("None is not a component. Leave it out.")
    if len(kinds) < len(components):
        listed = [type(each).__name__ for each in components]
        twice = max(listed, key=listed.count)
        raise BadTypeError(
            f"An entity holds one component of each type, but {twice} is given twice."
        )
