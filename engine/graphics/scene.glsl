// Sprites, tiles, shapes, glyphs and lines, all from one layout of quad, so that one call can draw
// them in any order. A variant names the kinds and features that its call has, and pays for no
// others. The file of each kind says what the fields mean to it.

#if defined(SPRITES) || defined(TILES)
#define PICTURES
#endif
#if defined(RECTANGLES) || defined(POLYGONS)
#define SHAPES
#endif

const int SPRITE = 0, TILE = 1, SHAPE = 2, GLYPH = 3, LINE = 4;  // as in scene_quads.py
#if defined(SPRITES) + defined(TILES) + defined(SHAPES) + defined(GLYPHS) + defined(LINES) > 1
#define IS(wanted) (kind == wanted)
#else
#define IS(wanted) true
#endif

PASSED vec2 origin, rotation, scale, inverse_scale;
PASSED vec4 bounds, source;
PASSED vec4 first_color, second_color;  // premultiplied
PASSED vec4 derived;  // what the kind's vertex stage works out for its fragment stage
PASSED float unlit, opacity;  // with no opacity, premultiplied blending is pure addition
PASSED int kind, sampling, first_uniform;

#ifdef VERTEX
in vec2 in_origin, in_rotation, in_scale;
in vec4 in_bounds, in_source, in_color, in_second_color, in_soft, in_style;
in float in_width, in_material;
#endif

// One texel of a DataTexture.
vec4 datum(sampler2D data, int at) { return texelFetch(data, ivec2(at % 1024, at / 1024), 0); }

// What a kind finds at a pixel.
struct Fragment {
    vec4 color;  // premultiplied, and already faded by `covered`
    float covered;  // how much of the pixel is inside the edge
    vec2 uv, normal;
};

#include "picture.glsl"
#include "shape.glsl"
#include "glyph.glsl"
#include "line.glsl"
#include "material.glsl"

#ifdef VERTEX

void main() {
    origin = in_origin;
    rotation = in_rotation;
    scale = in_scale;
    inverse_scale = 1.0 / scale;  // software OpenGL would divide afresh for each pixel
    bounds = in_bounds;
    source = in_source;
    first_color = premultiplied(in_color);
    second_color = premultiplied(in_second_color);
    kind = int(in_style.x * 255.0 + 0.5);
    sampling = int(in_style.y * 255.0 + 0.5);
    unlit = in_style.z;
    opacity = 1.0 - in_style.w;
    first_uniform = kind == TILE ? -1 : int(in_material) - 1;
    derived = vec4(0.0);

    gl_Position = vec4(0.0, 0.0, 0.0, 1.0);  // a quad that stays here has no area
    bool has_area = min(abs(scale.x), abs(scale.y)) > 1e-20;
#ifdef PICTURES
    if ((IS(SPRITE) || IS(TILE)) && has_area) place_picture();
#endif
#ifdef SHAPES
    if (IS(SHAPE) && has_area) place_shape();
#endif
#ifdef GLYPHS
    if (IS(GLYPH) && has_area) place_glyph();
#endif
#ifdef LINES
    if (IS(LINE)) place_line();
#endif
}

#else

void main() {
    Fragment found = Fragment(vec4(0.0), 1.0, vec2(0.0), vec2(0.0));
#ifdef PICTURES
    if (IS(SPRITE) || IS(TILE)) found = picture_fragment();
#endif
#ifdef SHAPES
    if (IS(SHAPE)) found = shape_fragment();
#endif
#ifdef GLYPHS
    if (IS(GLYPH)) found.color = first_color * glyph_coverage();
#endif
#ifdef LINES
    if (IS(LINE)) found.color = first_color * line_coverage();
#endif
    float shine = unlit;
#ifdef MATERIAL
    if (first_uniform >= 0) found.color = through_material(found, shine);
#endif
    emit(vec4(found.color.rgb, found.color.a * opacity), found.normal, shine);
}

#endif
