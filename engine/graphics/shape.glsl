// A part of scene.glsl: one convex part a quad. Each pixel finds its distance from the part's edge.
// Software OpenGL runs both sides of every branch, so RECTANGLES alone leaves polygons out.
//
// `origin` is its centre. `source` is its span, its radius and its inradius. The colours are the
// fill and the outline. `derived` is the outline's width, the most that a pixel can be covered,
// and how far from the centre a pixel is sure to be plain fill.

#ifdef SHAPES

PASSED ivec2 span;  // the first corner in the atlas, and how many: none for a rectangle
PASSED float rounding;  // the radius

#ifdef VERTEX

void place_shape() {
    span = ivec2(source.xy);
    rounding = source.z;
    float width = in_width * density;
    vec2 size = min((bounds.zw - bounds.xy) * abs(scale), 1.0);  // so that specks fade away
    float deep = source.w - (width + 1.0) / min(abs(scale.x), abs(scale.y));
    derived.xyz = vec3(width, size.x * size.y, deep);

    vec2 margin = (corner() * 2.0 - 1.0) * sign(scale);
    place(origin, rotation, mix(bounds.xy, bounds.zw, corner()) * scale + margin);
}

#else

// x, y, whether the edge that starts there is a seam, and whether it is on the whole shape's rim.
uniform sampler2D corners;

const int NEARBY = 9;  // edges that a pixel measures; more would only matter deep inside
const float FAR = 1e30;
// Pixels are tested against seams from a little off centre, so that none lies exactly on one.
const vec2 SEAM_NUDGE = vec2(0.0137, 0.0071);

vec4 corner_at(int index) {
    return datum(corners, span.x + (index >= span.y ? index - span.y : index));
}

// The low corner and the size of the box round all the shape's parts, from this one's centre.
vec4 whole_shape() { return datum(corners, span.x - 1); }

// Rises from 0 to 4 with the angle anticlockwise from `start` to `v`.
float turn(vec2 start, vec2 v) {
    v = unrotate(start, v);
    float cosine = v.x / max(abs(v.x) + abs(v.y), 1e-30);
    return v.y >= 0.0 ? 1.0 - cosine : 3.0 + cosine;
}

// The edge that lies in the direction of `point` from the part's centre.
int edge_towards(vec2 point, int count) {
    vec2 start = normalize(corner_at(0).xy);
    float wanted = turn(start, point);
    int low = 0, high = count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (turn(start, corner_at(middle).xy) <= wanted) low = middle; else high = middle;
    }
    return low;
}

// A distance along `normal` in the shape's own units, as pixels after any uneven scale.
float in_pixels(float distance, vec2 normal) { return distance / length(normal * inverse_scale); }

// The same from the offset to the nearest point of the core, which the radius grows into the part.
float outside_rounding(vec2 from_core) {
    return in_pixels(length(from_core) - rounding, direction(from_core));
}

// How many pixels `point` is outside a box, circle or upright capsule; negative inside.
float outside_rectangle(vec2 point) {
    vec2 beyond = abs(point) - (bounds.zw - rounding), pixels = (beyond - rounding) * abs(scale);
    float beyond_edges = max(pixels.x, pixels.y);
    if (min(beyond.x, beyond.y) < 0.0) return beyond_edges;
    return max(beyond_edges, outside_rounding(beyond));
}

// The same for any other part. Beside a seam an edge's line runs on through the inside of the
// shape, so there the depth is measured to the edges themselves.
float outside_polygon(vec2 point, inout bool seamed) {
    bool is_deep = length(point) < derived.z;  // too far from every edge for any to matter
    int count = is_deep ? 0 : span.y;
    int first = count > NEARBY ? (edge_towards(point, count) + count - NEARBY / 2) % count : 0;
    float beyond_edges = -FAR, to_rim = FAR;
    bool in_core = span.y > 2;
    vec4 a = corner_at(first);
    vec2 from_core = point - a.xy;
    for (int i = 1; i <= min(count, NEARBY); i++) {
        vec4 b = corner_at(first + i);
        vec2 normal = direction(vec2(b.y - a.y, a.x - b.x));
        if (a.z > 0.0) {
            if (dot(normal, point + SEAM_NUDGE * inverse_scale - a.xy) > 0.0) return FAR;
            seamed = true;
            if (a.w > 0.0) to_rim = min(to_rim, length((point - a.xy) * scale));
            if (b.w > 0.0) to_rim = min(to_rim, length((point - b.xy) * scale));
        } else {
            to_rim = min(to_rim, length(from_segment(point * scale, a.xy * scale, b.xy * scale)));
            float beyond = dot(normal, point - a.xy);
            in_core = in_core && beyond <= 0.0;
            beyond_edges = max(beyond_edges, in_pixels(beyond - rounding, normal));
            vec2 away = from_segment(point, a.xy, b.xy);
            if (dot(away, away) < dot(from_core, from_core)) from_core = away;
        }
        a = b;
    }
    if (is_deep) return -FAR;
    if (seamed && in_core) return -to_rim;
    return in_core ? beyond_edges : max(beyond_edges, outside_rounding(from_core));
}

// Its `uv` is in the shape's own units, from the part's centre.
Fragment shape_fragment() {
    vec2 point = unrotate(rotation, gl_FragCoord.xy - origin) * inverse_scale;
    bool seamed = false;  // then a thin part is a slice of something larger, and no speck
#ifdef POLYGONS
    float outside = span.y == 0 ? outside_rectangle(point) : outside_polygon(point, seamed);
#else
    float outside = outside_rectangle(point);
#endif
    float whole = min(coverage(outside), seamed ? 1.0 : derived.y);
    float inner = min(coverage(outside + derived.x), whole);
    vec4 color = first_color * inner + over(second_color, first_color) * (whole - inner);
    return Fragment(color, whole, point, vec2(0.0));
}

#endif
#endif
