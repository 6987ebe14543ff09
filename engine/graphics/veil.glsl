// One colour over the whole view.

PASSED vec4 color;

#ifdef VERTEX

in vec4 in_color;

void main() {
    color = premultiplied(in_color);
    place(vec2(0.0), vec2(1.0, 0.0), corner() * view_size);
}

#else

void main() { out_color = color; }

#endif
