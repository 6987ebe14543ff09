// Comes before every shader. Lengths are in framebuffer pixels, and output is premultiplied.

uniform vec2 view_size;
uniform float density;  // framebuffer pixels to each window pixel

#ifdef VERTEX
#define PASSED flat out
#else
#define PASSED flat in
layout(location = 0) out vec4 out_color;
#ifdef LIT
layout(location = 1) out vec4 out_surface;  // for the lights: the normal's x and y, and the glow
#endif

// How a shader of the scene gives its result. `normal` is x and y of a unit vector in the screen's
// axes, zero for none. At a `glow` of 1 lights have no effect. What is added, and so has no
// opacity, glows as far as it is bright.
void emit(vec4 color, vec2 normal, float glow) {
    out_color = color;
#ifdef LIT
    float strength = max(color.a, max(color.r, max(color.g, color.b)));
    out_surface = vec4((normal * 0.5 + 0.5) * color.a, glow * strength, color.a);
#endif
}
#endif

vec4 premultiplied(vec4 color) { return vec4(color.rgb * color.a, color.a); }

vec4 over(vec4 top, vec4 bottom) { return top + bottom * (1.0 - top.a); }

// A rotation is (cos, sin).
vec2 rotate(vec2 r, vec2 v) { return vec2(r.x * v.x - r.y * v.y, r.y * v.x + r.x * v.y); }

vec2 unrotate(vec2 r, vec2 v) { return rotate(vec2(r.x, -r.y), v); }

// How much of a pixel is covered when its centre is `outside` beyond an edge.
#ifdef SNAPPED
float coverage(float outside) { return step(outside, -0.001); }
#else
float coverage(float outside) { return clamp(0.5 - outside, 0.0, 1.0); }
#endif

// The same for a stripe, `away` from its middle. One thinner than a pixel comes out fainter.
float stripe(float away, float width) {
#ifdef SNAPPED
    width = width > 0.0 ? max(width, 1.01) : 0.0;  // or it would have gaps
#endif
    return coverage(away - width / 2.0) - coverage(away + width / 2.0);
}

vec2 direction(vec2 v) { return dot(v, v) > 0.0 ? normalize(v) : vec2(1.0, 0.0); }

// From the nearest point of a segment to `point`. In the segment's own frame, so that rounding
// along a very long one does not leak into the distance across it.
vec2 from_segment(vec2 point, vec2 a, vec2 b) {
    vec2 along = direction(b - a), offset = unrotate(along, point - a);
    offset.x -= clamp(offset.x, 0.0, dot(b - a, along));
    return rotate(along, offset);
}

#ifdef VERTEX
// Which corner of the quad this vertex is, from (0, 0) to (1, 1).
vec2 corner() { return vec2(gl_VertexID & 1, gl_VertexID >> 1); }

// Puts the vertex `offset` from `origin` in a turned frame. The quad is first cut down to the
// neighbourhood of the view, as GL clips a huge one imprecisely.
void place(vec2 origin, vec2 rotation, vec2 offset) {
    vec2 middle = view_size / 2.0;
    offset = clamp(offset + unrotate(rotation, origin - middle), -length(middle), length(middle));
    gl_Position = vec4(rotate(rotation, offset) / middle, 0.0, 1.0);
}
#endif
