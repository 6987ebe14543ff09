// A rectangle of one colour.

PASSED vec4 color;

#ifdef VERTEX

in vec2 in_low, in_high;
in vec4 in_color;

void main() {
    color = premultiplied(in_color);
    place(vec2(0.0), vec2(1.0, 0.0), mix(in_low, in_high, corner()));
}

#else

void main() { out_color = color; }

#endif
