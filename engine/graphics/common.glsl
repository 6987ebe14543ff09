// Comes before every shader. Lengths are in framebuffer pixels, and output is premultiplied.

uniform vec2 view_size;
uniform float density;  // framebuffer pixels to each window pixel

#ifdef VERTEX
#define PASSED flat out

// Which corner of the quad this vertex is, from (0, 0) to (1, 1).
vec2 corner() { return vec2(gl_VertexID & 1, gl_VertexID >> 1); }

void place(vec2 pixel) { gl_Position = vec4(pixel / view_size * 2.0 - 1.0, 0.0, 1.0); }
#else
#define PASSED flat in

out vec4 out_color;
#endif

vec4 premultiplied(vec4 color) { return vec4(color.rgb * color.a, color.a); }

vec4 over(vec4 top, vec4 bottom) { return top + bottom * (1.0 - top.a); }

// A rotation is (cos, sin).
vec2 rotate(vec2 r, vec2 v) { return vec2(r.x * v.x - r.y * v.y, r.y * v.x + r.x * v.y); }

vec2 unrotate(vec2 r, vec2 v) { return rotate(vec2(r.x, -r.y), v); }

// How much of a pixel is covered when its centre is `outside` beyond an edge.
float coverage(float outside) { return clamp(0.5 - outside, 0.0, 1.0); }

// The same for a stripe, `away` from its middle. One thinner than a pixel comes out fainter.
float stripe(float away, float width) {
    return coverage(away - width / 2.0) - coverage(away + width / 2.0);
}

// From the nearest point of a segment to `point`.
vec2 from_segment(vec2 point, vec2 a, vec2 b) {
    vec2 edge = b - a;
    return point - a - edge * clamp(dot(point - a, edge) / max(dot(edge, edge), 1e-30), 0.0, 1.0);
}
