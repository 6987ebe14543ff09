// One glyph a quad, from the atlas; or the rounded panel behind some text.

PASSED vec2 low, size, source, texels;
PASSED vec4 color;

#ifdef VERTEX

in vec2 in_low, in_size, in_source, in_texels;
in vec4 in_color;

void main() {
    low = in_low;
    size = in_size;
    source = in_source;
    texels = in_texels;
    color = premultiplied(in_color);
    place(low, vec2(1.0, 0.0), corner() * size);
}

#else

uniform sampler2D atlas;

const float PANEL_RADIUS = 6.0;  // window pixels

float panel(vec2 pixel) {
    if (source.x < -1.5) return 1.0;  // square corners
    float radius = min(PANEL_RADIUS * density, min(size.x, size.y) / 2.0);
    return coverage(length(max(abs(pixel - size / 2.0) - size / 2.0 + radius, 0.0)) - radius);
}

float glyph(vec2 pixel) {
    vec2 texel = source + clamp(pixel * (texels / size), vec2(0.5), texels - 0.5);
    return textureLod(atlas, texel / vec2(textureSize(atlas, 0)), 0.0).r;
}

void main() {
    vec2 pixel = gl_FragCoord.xy - low;
    bool is_panel = source.x < 0.0;
    emit(color * (is_panel ? panel(pixel) : glyph(pixel)), vec2(0.0), 0.0);
}

#endif
