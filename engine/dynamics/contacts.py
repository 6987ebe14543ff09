"""A contact exists for each pair of parts whose boxes meet, touching or not.

They are packed in two parallel arrays: row 0 pads the solver's unused lanes, then come those of
sleeping bodies, then the rest. A hash set of their keys says whether a pair has one already.
"""

from typing import NamedTuple

from ..jit import Array, Float32, Int32, Record, Vec32, entry, kernel
from ..vector import Vec2
from .bodies import REPLACED, UNCHANGED, Body, wake

ABSENT = 1e15  # the separation of a point that is not there: it never pushes


class Point(Record):
    anchor_a: Vec32  # from each body's centre to the point on its core, as when the point was found
    anchor_b: Vec32
    separation: Float32  # at the start of this step
    normal_impulse: Float32  # of one sub-step
    tangent_impulse: Float32
    total_impulse: Float32  # along the normal, over the whole step


class Manifold(Record):
    """The part of a contact that goes into the solver's lanes."""

    normal: Vec32  # from a to b
    radius_a: Float32
    radius_b: Float32
    friction: Float32
    restitution: Float32
    surface_speed: Float32
    rolling_resistance: Float32
    rolling_impulse: Float32
    total_friction: Float32  # impulse over the whole step
    hertz: Float32
    approach: Float32  # the closing speed at the start of this step
    first: Point
    second: Point


class Contact(Record):
    slot_a: Int32  # if only one of the two is dynamic, it is b
    slot_b: Int32
    active: bool  # near enough for the solver
    touching: bool  # ContactBegan has been reported
    passing: bool  # on its way through a one-way surface
    several: bool  # either body has more than one part
    leeway: float  # how far the bodies may move against each other before it is built again
    forgiven: float  # overlap that the solver does not see, as it is eased out instead
    offset: Vec2  # this and the next four: as when it was built
    rotation_a: Vec2
    rotation_b: Vec2
    first_separation: float
    second_separation: float
    time: float  # the fraction of the step for which it was built in advance, or 0
    feature: int  # which piece of which cell, if a is a grid; else 0
    part_a: Int32  # of a grid: -2 - its slot
    part_b: Int32
    entity_a: int
    entity_b: int


class Report(Record):
    """A contact that began or ended."""

    a: int
    b: int
    began: bool
    several: bool
    feature: int
    point: Vec2
    normal: Vec2
    speed: float


class Key(Record):
    pair: int  # of parts; 0 in a free cell
    feature: int


class Tally(Record):
    asleep_end: int
    end: int
    reports: int


class Contacts(NamedTuple):
    rows: Array[Contact]
    manifolds: Array[Manifold]
    keys: Array[Key]  # open addressing, a power of two long
    reports: Array[Report]
    tally: Array[Tally]  # one row


@kernel
def key_of(part_a: int, part_b: int) -> int:
    return (part_a + 1) << 32 | part_b


@kernel
def _home(keys: Array[Key], pair: int, feature: int) -> int:
    mixed = (pair + feature * 0x9E3779B1) * 0x2545F4914F6CDD1D
    return (mixed ^ mixed >> 32) & (len(keys) - 1)


@kernel
def cell_of(keys: Array[Key], pair: int, feature: int) -> int:
    """The cell that holds a key, or else the free one where it belongs."""
    cell = _home(keys, pair, feature)
    while keys[cell].pair != 0 and (keys[cell].pair != pair or keys[cell].feature != feature):
        cell = (cell + 1) & (len(keys) - 1)
    return cell


@kernel
def remember(keys: Array[Key], pair: int, feature: int) -> bool:
    """Add a key. False if it was there already."""
    key = keys[cell_of(keys, pair, feature)]
    new, key.pair, key.feature = key.pair == 0, pair, feature
    return new


@kernel
def _forget(keys: Array[Key], pair: int, feature: int) -> None:
    """Remove a key, moving later ones back so that no search stops short of them."""
    wrap = len(keys) - 1
    hole = cell_of(keys, pair, feature)
    cell = (hole + 1) & wrap
    while keys[cell].pair != 0:
        if (cell - _home(keys, keys[cell].pair, keys[cell].feature)) & wrap >= (cell - hole) & wrap:
            keys[hole], hole = keys[cell], cell
        cell = (cell + 1) & wrap
    keys[hole].pair = 0


@entry
def index_keys(contacts: Contacts) -> None:
    """Fill an empty set of keys."""
    for contact in contacts.rows[1 : contacts.tally[0].end]:
        remember(contacts.keys, key_of(contact.part_a, contact.part_b), contact.feature)


@kernel
def report(contacts: Contacts, contact: Contact, began: bool) -> Report:
    entered = contacts.reports[contacts.tally[0].reports]
    contacts.tally[0].reports += 1
    entered.a, entered.b, entered.began = contact.entity_a, contact.entity_b, began
    entered.feature = contact.feature
    entered.several, contact.touching = contact.several, began
    return entered


@kernel
def copy(contacts: Contacts, source: int, target: int) -> None:
    contacts.rows[target] = contacts.rows[source]
    contacts.manifolds[target] = contacts.manifolds[source]


@kernel
def drop(contacts: Contacts, index: int) -> None:
    """Remove a contact. Its place is filled from later rows, so loop downwards."""
    contact, tally = contacts.rows[index], contacts.tally[0]
    if contact.touching:
        report(contacts, contact, False)
    _forget(contacts.keys, key_of(contact.part_a, contact.part_b), contact.feature)
    if index < tally.asleep_end:
        tally.asleep_end -= 1
        copy(contacts, tally.asleep_end, index)
        index = tally.asleep_end
    tally.end -= 1
    copy(contacts, tally.end, index)


@entry
def revise(contacts: Contacts, bodies: Array[Body]) -> bool:
    """Drop or rebuild the contacts of edited bodies. True if that wakes any body."""
    woke = False
    for index in range(contacts.tally[0].end - 1, 0, -1):
        contact = contacts.rows[index]
        edit = max(bodies[contact.slot_a].edit, bodies[contact.slot_b].edit)
        if edit == UNCHANGED:
            continue
        woke |= wake(bodies, contact.slot_a) | wake(bodies, contact.slot_b)
        contact.leeway = -1.0
        if edit == REPLACED:
            drop(contacts, index)
    return woke
