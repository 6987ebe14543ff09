// One triangle a quad, whose last corner repeats the third. Colours blend between the corners.

#ifdef VERTEX

out vec4 color;
flat out float glow;
in vec2 in_a, in_b, in_c;
in vec4 in_color_a, in_color_b, in_color_c;
in float in_glow, in_opacity;

void main() {
    vec2 point = gl_VertexID == 0 ? in_a : gl_VertexID == 1 ? in_b : in_c;
    color = gl_VertexID == 0 ? in_color_a : gl_VertexID == 1 ? in_color_b : in_color_c;
    color = premultiplied(color);
    color.a *= in_opacity;
    glow = in_glow;
    gl_Position = vec4(point / view_size * 2.0 - 1.0, 0.0, 1.0);
}

#else

in vec4 color;
flat in float glow;

void main() { emit(color, vec2(0.0), glow); }

#endif
