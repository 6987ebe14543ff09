// Runs a game's `effect` over the picture. The game's code follows this, and EFFECT is its name.

#ifdef VERTEX

void main() { gl_Position = vec4(corner() * 2.0 - 1.0, 0.0, 1.0); }

#else

uniform sampler2D effect_source;  // premultiplied
uniform vec2 effect_bars;  // a letterbox's, which are no part of the picture
uniform vec2 resolution;  // of the picture, in the camera's pixels
uniform float time;

vec4 picture(vec2 uv) {
    vec2 shown = view_size - 2.0 * effect_bars;
    vec2 pixel = effect_bars + clamp(uv * shown, vec2(0.5), shown - 0.5);
    vec4 texel = textureLod(effect_source, pixel / view_size, 0.0);
    return vec4(texel.rgb / max(texel.a, 1e-4), texel.a);
}

vec4 EFFECT(vec4 color, vec2 uv);

void main() {
    vec2 uv = (gl_FragCoord.xy - effect_bars) / (view_size - 2.0 * effect_bars);
    vec4 color = EFFECT(picture(uv), uv);
    // Drivers differ in what they make of NaN.
    out_color = premultiplied(clamp(mix(color, vec4(0.0), isnan(color)), 0.0, 1.0));
}

#endif
