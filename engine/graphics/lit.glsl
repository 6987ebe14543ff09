// The scene's colours times the light map, but for what glows.

#ifdef VERTEX

in vec2 in_size;

void main() { place(vec2(0.0), vec2(1.0, 0.0), corner() * in_size); }

#else

uniform sampler2D colors, surfaces, light_map;

const float BRIGHTEST = 1000.0;  // lights can add up past what a half float holds

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 color = texelFetch(colors, pixel, 0);
    vec3 light = min(texelFetch(light_map, pixel, 0).rgb, BRIGHTEST);
    float glow = texelFetch(surfaces, pixel, 0).b;
    out_color = vec4(color.rgb * mix(light, vec3(1.0), glow), color.a);
}

#endif
