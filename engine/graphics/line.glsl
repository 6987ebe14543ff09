// One segment a quad, with round ends.

PASSED vec2 before, start, end, after;
PASSED float width;
PASSED vec4 color;

#ifdef VERTEX

in vec2 in_before, in_start, in_end, in_after;
in float in_width;
in vec4 in_color;

void main() {
    before = in_before;
    start = in_start;
    end = in_end;
    after = in_after;
    width = in_width * density;
    color = premultiplied(in_color);

    vec2 margin = (corner() * 2.0 - 1.0) * (width / 2.0 + 1.0);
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

void main() {
    if (before != start && !belongs_to_later(before, start, end)) discard;
    if (after != end && belongs_to_later(start, end, after)) discard;
    emit(color * stripe(distance_to(start, end), width), vec2(0.0), 0.0);
}

#endif
