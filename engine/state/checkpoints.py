"""Saves of some systems and entities, which load onto a world and leave the rest of it alone."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from .. import checks
from ..ecs.component import Component, row_of, schema_of
from ..ecs.core import WorldCore, update_derived
from ..ecs.entities import registry_of, slot_of, storage_of
from ..ecs.local import Local, is_local
from ..ecs.membership import schedule_of
from ..ecs.services import Service
from ..ecs.stateful import Stateful
from ..errors import BadTypeError, BadValueError
from ..file_checks import require
from . import registry, system_state
from .decoder import Decoder
from .encoder import Encoder, Node
from .reader import service_named
from .snapshot import Snapshot, check_between_steps, take
from .system_names import outsiders_of, stepped_systems
from .system_state import OwnState
from .trampoline import Call


class Choice:
    """What is to be saved. An entity brings whatever is despawned with it, such as its children."""

    def __init__(self, world: WorldCore, systems: Any, entities: Any) -> None:
        check_between_steps(world)
        registry_of(world).flush()
        update_derived(world)
        self._world = world
        self.systems: dict[str, object] = {}
        self.services: dict[str, object] = {}
        if not isinstance(systems, Iterable) or isinstance(systems, str | type):
            raise BadTypeError(f"systems takes a list of systems or types, not {systems!r:.80}.")
        for each in systems:
            self._choose(each)
        self.entities = self._with_dependants(checks.entities("entities", entities).tolist())

    def write(self, encoder: Encoder) -> dict[str, Node]:
        world = self._world
        listed = [
            [entity, encoder.encode_all(world.components(entity), "A component")]
            for entity in sorted(self.entities)
        ]

        def records(owners: dict[str, object]) -> dict[str, Node]:
            states = {name: system_state.capture(each, None) for name, each in owners.items()}
            return {
                name: system_state.to_record(
                    name, system_state.for_file(owners[name], own), encoder
                )
                for name, own in states.items()
            }

        return {
            "checkpoint": listed,
            "systems": records(self.systems),
            "services": records(self.services),
        }

    def _choose(self, wanted: Any) -> None:
        world, cls = self._world, wanted if isinstance(wanted, type) else type(wanted)
        if issubclass(cls, Service):
            owner: object = world.service(cls)
            self.services[registry.short_name_of(cls)] = owner
        else:
            owner = schedule_of(world).find(wanted).system
            steps = stepped_systems(world).items()
            self.systems |= {name: owner for name, each in steps if each.system is owner}
        if _describes_entities(owner):
            raise BadValueError(
                f"The state of {cls.__name__} describes the whole world, and cannot be saved apart "
                "from it. Leave it out: the chosen entities carry on from their components."
            )

    def _with_dependants(self, chosen: list[int]) -> set[int]:
        storage, found = storage_of(self._world), set(chosen)
        for entity in chosen:
            slot_of(self._world, entity)
            if is_local(entity):
                raise BadValueError(
                    f"Entity {entity} is Local, and so is in no save. Leave it out."
                )
        for owner in chosen:  # which grows
            for entity, _ in storage.dependants(owner):
                if entity not in found and not is_local(entity) and self._owners(entity) <= found:
                    found.add(entity)
                    chosen.append(entity)
        for entity in chosen:
            for owner in self._owners(entity) - found:
                raise BadValueError(
                    f"Entity {entity} cannot exist without entity {owner}. Save both, or neither."
                )
        return found

    def _owners(self, entity: int) -> set[int]:
        held = self._world.components(entity)
        return {owner for each in held for owner in schema_of(type(each)).owners_of(each)} - {
            0,
            entity,
        }


class CheckpointEncoder(Encoder):
    """It meets the live objects, so a handle and its entity's component are one object."""

    def __init__(self, world: WorldCore, chosen: Choice) -> None:
        super().__init__(outsiders_of(world))
        self._chosen = chosen.entities

    def _contents(self, value: Any, where: str) -> Call:
        row = row_of(value) if isinstance(value, Component) else None
        if row and (entity := int(row[0].storage.entities[row[1]])) not in self._chosen:
            raise BadValueError(
                f"{where} holds the {type(value).__name__} of entity {entity}, which is not "
                "saved with it. Save both, or neither."
            )
        return super()._contents(value, where)


class Checkpoint(NamedTuple):
    ids: dict[int, int]  # the new, by the saved
    components: list[list[Any]]  # for each of those
    owners: list[tuple[object, OwnState]]

    def add_to(self, world: WorldCore) -> None:
        """Owners get their components before the entities that need those."""
        world.spawn_many(len(self.ids))
        waiting = dict(zip(self.ids.values(), self.components, strict=True))
        stack = list(reversed(waiting))
        begun: set[int] = set()
        while stack:
            if (entity := stack[-1]) in waiting and entity not in begun:
                begun.add(entity)
                held = waiting[entity]
                stack += (
                    o
                    for each in held
                    for o in schema_of(type(each)).owners_of(each)
                    if o not in begun
                )
            elif stack.pop() in waiting:
                world.add(entity, *waiting.pop(entity))
        for owner, own in self.owners:
            system_state.restore(owner, own, None)
            if isinstance(owner, Stateful):
                owner.after_restore()


def read_checkpoint(document: dict[str, Node], decoder: Decoder, world: WorldCore) -> Checkpoint:
    """`world` is left as it is."""
    present, owners = Snapshot(take(world)), []
    systems = {name: each.system for name, each in stepped_systems(world).items()}
    systems |= {name: service_named(world, name) for name in document["services"]}
    saved, first = [entity for entity, _ in document["checkpoint"]], registry_of(world).ids.last + 1
    decoder.classes.ids = ids = {entity: first + at for at, entity in enumerate(saved)}
    require(len(ids) == len(saved) and all(type(each) is int for each in saved), "an entity's id")
    components = [decoder.decode_all(nodes) for _, nodes in document["checkpoint"]]
    require(not any(Local in map(type, held) for held in components), "it holds a Local entity")
    for name, record in (document["systems"] | document["services"]).items():
        require(not _describes_entities(owner := systems.get(name)), f"the state of {name:.80}")
        own = system_state.from_record(name, owner, record, decoder, present)
        if owner is not None:
            owners.append((owner, system_state.fitted(owner, own, present)))
    return Checkpoint(ids, components, owners)


def _describes_entities(owner: object) -> bool:
    return isinstance(owner, Stateful) and type(owner).default_state is not Stateful.default_state
