// A part of scene.glsl: one segment a quad, with round ends.
//
// `bounds` is its start and end, and `source` the far ends of the segments before and after it.
// `derived.x` is its width.

#ifdef LINES
#ifdef VERTEX

void place_line() {
    vec2 start = bounds.xy, end = bounds.zw;
    derived.x = in_width * density;
    vec2 margin = (corner() * 2.0 - 1.0) * (derived.x / 2.0 + 1.0);
    place(corner().x > 0.0 ? end : start, direction(end - start), margin);
}

#else

float distance_to(vec2 a, vec2 b) { return length(from_segment(gl_FragCoord.xy, a, b)); }

// Where two segments meet, a pixel belongs to the nearer, or a translucent joint would be darker.
// The earlier one gets a small head start, so that rounding cannot decide a tie.
bool belongs_to_later(vec2 a, vec2 b, vec2 c) {
    float head_start = 0.01 * min(1.0, distance(b, c));
    return distance_to(b, c) < distance_to(a, b) - head_start;
}

float line_coverage() {
    vec2 before = source.xy, start = bounds.xy, end = bounds.zw, after = source.zw;
    if (before != start && !belongs_to_later(before, start, end)) discard;
    if (after != end && belongs_to_later(start, end, after)) discard;
    return stripe(distance_to(start, end), derived.x);
}

#endif
#endif
