// A part of scene.glsl: one glyph a quad, from the atlas; or the rounded panel behind some text.
//
// `origin` is its low corner and `scale` its size. `source` is the same two in the atlas.

#ifdef GLYPHS
#ifdef VERTEX

void place_glyph() { place(origin, vec2(1.0, 0.0), corner() * scale); }

#else

uniform sampler2D glyph_atlas;

const float PANEL_RADIUS = 6.0;  // window pixels

float in_panel(vec2 pixel) {
    if (source.x < -1.5) return 1.0;  // square corners
    float radius = min(PANEL_RADIUS * density, min(scale.x, scale.y) / 2.0);
    return coverage(length(max(abs(pixel - scale / 2.0) - scale / 2.0 + radius, 0.0)) - radius);
}

float in_glyph(vec2 pixel) {
    vec2 texel = source.xy + clamp(pixel * source.zw * inverse_scale, vec2(0.5), source.zw - 0.5);
    return textureLod(glyph_atlas, texel / vec2(textureSize(glyph_atlas, 0)), 0.0).r;
}

float glyph_coverage() {
    vec2 pixel = gl_FragCoord.xy - origin;
    return source.x < 0.0 ? in_panel(pixel) : in_glyph(pixel);
}

#endif
#endif
