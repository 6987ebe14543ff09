"""carom: a 2D game engine of entities, components and systems. Everything public is here."""

from .components.animation import Animation
from .components.appearance import Fill, Hidden, Lines, Outline, Text
from .components.camera_target import CameraTarget
from .components.character import Character
from .components.child_of import ChildOf
from .components.filters import CollisionFilter, Disabled, Sensor
from .components.joints import (
    DistanceJoint,
    MouseJoint,
    PrismaticJoint,
    RevoluteJoint,
    WeldJoint,
    WheelJoint,
)
from .components.particle_emitter import ParticleEmitter
from .components.projectile import Projectile
from .components.rigid_body import RigidBody
from .components.shapes import Chain, CompoundShape, ConvexShape
from .components.sprite import Sprite, sprite_sheet
from .components.tile_grid import TileGrid, TileType
from .components.tile_image import TileImage
from .components.timer import Lifetime, Timer
from .components.transform import Transform, Velocity
from .components.tween import Tween
from .engine.camera import Camera
from .engine.colors import Color
from .engine.debug import DebugDraw
from .engine.ecs.component import Component
from .engine.ecs.fields import Entity, field
from .engine.errors import (
    BadTypeError,
    BadValueError,
    CaromError,
    LimitError,
    NotFoundError,
    SetupError,
    ShapeError,
)
from .engine.input import Input
from .engine.sound import PlayedSound
from .engine.state.snapshot import Snapshot
from .engine.vector import Vec2
from .levels import Level, LevelObject, load_level
from .pairwise import Overlap, Separation, intersect, separation
from .saving import saveable
from .scenes import Scenes
from .stage import Stage
from .systems.animation import AnimationEnded, AnimationSystem
from .systems.camera_controls import CameraControls
from .systems.camera_follow import CameraFollow
from .systems.character import CharacterSystem
from .systems.contact_events import ContactBegan, ContactEnded
from .systems.grid_events import ShapeHit
from .systems.grid_ray import GridRaySystem, RayHits, TileCrossing, TileHit
from .systems.joints import JointBroke
from .systems.mouse_drag import MouseDrag
from .systems.movement import MovementSystem
from .systems.overlap_events import OverlapBegan, OverlapEnded
from .systems.particles import ParticleSystem
from .systems.physics import PhysicsSystem
from .systems.queries import Hit, Nearest
from .systems.render import RenderSystem
from .systems.sat_collision import SATCollisionSystem
from .systems.timers import TimerFired, TimerSystem, TweenEnded
from .systems.touches import Contact
from .window import run
from .world import System, World

__all__ = [
    "Animation",
    "AnimationEnded",
    "AnimationSystem",
    "BadTypeError",
    "BadValueError",
    "Camera",
    "CameraControls",
    "CameraFollow",
    "CameraTarget",
    "CaromError",
    "Chain",
    "Character",
    "CharacterSystem",
    "ChildOf",
    "CollisionFilter",
    "Color",
    "Component",
    "CompoundShape",
    "Contact",
    "ContactBegan",
    "ContactEnded",
    "ConvexShape",
    "DebugDraw",
    "Disabled",
    "DistanceJoint",
    "Entity",
    "Fill",
    "GridRaySystem",
    "Hidden",
    "Hit",
    "Input",
    "JointBroke",
    "Level",
    "LevelObject",
    "Lifetime",
    "LimitError",
    "Lines",
    "MouseDrag",
    "MouseJoint",
    "MovementSystem",
    "Nearest",
    "NotFoundError",
    "Outline",
    "Overlap",
    "OverlapBegan",
    "OverlapEnded",
    "ParticleEmitter",
    "ParticleSystem",
    "PhysicsSystem",
    "PlayedSound",
    "PrismaticJoint",
    "Projectile",
    "RayHits",
    "RenderSystem",
    "RevoluteJoint",
    "RigidBody",
    "SATCollisionSystem",
    "Scenes",
    "Sensor",
    "Separation",
    "SetupError",
    "ShapeError",
    "ShapeHit",
    "Snapshot",
    "Sprite",
    "Stage",
    "System",
    "Text",
    "TileCrossing",
    "TileGrid",
    "TileHit",
    "TileImage",
    "TileType",
    "Timer",
    "TimerFired",
    "TimerSystem",
    "Transform",
    "Tween",
    "TweenEnded",
    "Vec2",
    "Velocity",
    "WeldJoint",
    "WheelJoint",
    "World",
    "field",
    "intersect",
    "load_level",
    "run",
    "saveable",
    "separation",
    "sprite_sheet",
]
