"""A light as its component holds it, and as light.glsl is given it."""

from ..jit import Float32, Record, Vec32

SOFTNESS, PENETRATION, HEIGHT = 0.4, 0.75, 1.5  # metres: the defaults


class LightRow(Record):
    radius: float
    color: int
    shadows: bool
    intensity: float
    falloff: float
    direction: float
    spread: float
    feather: float
    softness: float  # this and the next two are negative for the default
    penetration: float
    height: float


class LightQuad(Record):
    """Six vec4s. Lengths are pixels, and the light's frame is that of its shadow map."""

    low: Vec32  # its corners, from the view's lower left
    high: Vec32

    middle: Vec32  # of the view, in the light's frame
    axis: Vec32  # the frame's x axis

    aim: Vec32  # the middle of the cone, in the light's frame
    inner: Float32  # radians from there, to where it begins to fade
    outer: Float32  # and to where it ends

    red: Float32
    green: Float32
    blue: Float32
    falloff: Float32

    radius: Float32
    height: Float32
    softness: Float32
    penetration: Float32

    first: Float32  # where its map begins in the texture
    texels: Float32  # 0 for no map
    span: Float32
    wedges: Float32
