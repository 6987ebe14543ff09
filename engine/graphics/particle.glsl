// One round particle a quad, part of the way through its life.

PASSED vec2 center;
PASSED float radius, softness;
PASSED vec4 color;

#ifdef VERTEX

in vec2 in_center;
in float in_radius, in_progress, in_softness, in_glow;
in vec4 in_color, in_end_color;

const float LEAST_RADIUS = 0.7;

void main() {
    center = in_center;
    softness = in_softness;

    // "transparent" has no hue, so a fade to or from it does not pass through black.
    vec4 first = in_color == vec4(0.0) ? vec4(in_end_color.rgb, 0.0) : in_color;
    vec4 last = in_end_color == vec4(0.0) ? vec4(in_color.rgb, 0.0) : in_end_color;
    color = premultiplied(mix(first, last, in_progress));
    color.a *= 1.0 - in_glow;  // premultiplied, with no opacity, is pure addition

    // One under a pixel across would flicker, so it grows fainter instead of smaller.
    radius = max(in_radius, LEAST_RADIUS);
    color *= (in_radius / radius) * (in_radius / radius);
    place(center, vec2(1.0, 0.0), (corner() * 2.0 - 1.0) * (radius + 0.5));
}

#else

void main() {
    float away = distance(gl_FragCoord.xy, center);
    float puff = softness > 0.0 ? smoothstep(0.0, 1.0, (1.0 - away / radius) / softness) : 1.0;
    out_color = color * coverage(away - radius) * puff;
}

#endif
