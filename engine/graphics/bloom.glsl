// One step down or up a chain of ever smaller pictures. The filters are those of Marius Bjorge's
// dual filtering ("Bandwidth-Efficient Rendering", SIGGRAPH 2015).

PASSED vec2 extent;  // the target's pixels that the whole source spans
PASSED float threshold, gain, cover;

#ifdef VERTEX

in vec2 in_extent;
in float in_threshold, in_gain, in_cover;

void main() {
    extent = in_extent;
    threshold = in_threshold;
    gain = in_gain;
    cover = in_cover;
    gl_Position = vec4(corner() * 2.0 - 1.0, 0.0, 1.0);
}

#else

uniform sampler2D source;

// What is above the threshold, stretched so that white stays white, `x` and `y` texels away.
vec3 tap(float x, float y) {
    vec2 uv = gl_FragCoord.xy / extent + vec2(x, y) / vec2(textureSize(source, 0));
    vec3 light = textureLod(source, uv, 0.0).rgb;
#ifdef DOWN
    float brightest = max(light.r, max(light.g, light.b));
    light *= max(brightest - threshold, 0.0) / max(brightest * (1.0 - threshold), 1e-4);
#endif
    return light;
}

vec3 diagonals(float d) { return tap(d, d) + tap(-d, d) + tap(d, -d) + tap(-d, -d); }

void main() {
#ifdef DOWN
    vec3 light = (4.0 * tap(0.0, 0.0) + diagonals(1.0)) / 8.0;
#elif defined(UP)
    vec3 sides = tap(1.0, 0.0) + tap(-1.0, 0.0) + tap(0.0, 1.0) + tap(0.0, -1.0);
    vec3 light = (2.0 * diagonals(0.5) + sides) / 12.0;
#else
    vec3 light = tap(0.0, 0.0);  // the last step has the most pixels, and little left to smooth
#endif
    out_color = vec4(light * gain, cover);
}

#endif
