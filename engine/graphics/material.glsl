// A part of scene.glsl: what a Material's code may use, and the call to it. That code comes last.

#if defined(MATERIAL) && !defined(VERTEX)

uniform sampler2D uniforms;  // a texel each, from the quad's `first_uniform` on
uniform float time;  // the world's, in seconds
vec2 texel_size;  // one pixel of the picture, in uv; for a shape, one of the screen
float glow;  // it may be assigned to

vec4 apply_material(vec4 color, vec2 uv);

vec4 straight(vec4 color) { return color.a > 0.0 ? vec4(color.rgb / color.a, color.a) : vec4(0.0); }

// The sprite's colour anywhere on it, and transparent beyond it. Of a shape, the fill's.
vec4 picture(vec2 uv) {
    vec4 color = first_color;
#ifdef SPRITES
    if (IS(SPRITE)) color = picture_color(texel_at(mix(bounds.xy, bounds.zw, uv)));
#endif
    return uv == clamp(uv, 0.0, 1.0) ? straight(color) : vec4(0.0);
}

// So that no NaN of a game's reaches the passes that blur.
vec4 in_range(vec4 parts) { return clamp(mix(parts, vec4(0.0), isnan(parts)), 0.0, 1.0); }

vec4 through_material(Fragment found, inout float shine) {
    texel_size = 1.0 / (source.zw - source.xy);
#ifdef SHAPES
    if (IS(SHAPE)) {
        vec4 whole = whole_shape();
        found.uv = (found.uv - whole.xy) / whole.zw;
        texel_size = 1.0 / (whole.zw * abs(scale));
    }
#endif
    glow = shine;
    vec4 color = apply_material(straight(found.color / max(found.covered, 1e-6)), found.uv);
    shine = in_range(vec4(glow)).x;
    return premultiplied(in_range(color)) * found.covered;
}

#endif
