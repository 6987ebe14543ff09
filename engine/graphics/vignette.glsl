// A colour that thickens towards the corners of the picture.

PASSED vec2 half_size;
PASSED vec4 color;
PASSED float radius;

#ifdef VERTEX

in vec2 in_half_size;
in vec4 in_color;
in float in_radius;

void main() {
    half_size = in_half_size;
    color = premultiplied(in_color);
    radius = in_radius;
    gl_Position = vec4(corner() * 2.0 - 1.0, 0.0, 1.0);
}

#else

void main() {
    float outward = length((gl_FragCoord.xy - view_size / 2.0) / half_size) * sqrt(0.5);
    out_color = color * smoothstep(radius, 1.0001, outward);
}

#endif
