// One particle a quad, part of the way through its life. With PICTURES, one that has an aspect is a
// picture, twice its radius high. Any other is a disc.

PASSED vec2 center;
PASSED float radius, softness, glow;
PASSED vec4 color;

#ifdef PICTURES
PASSED vec4 source;  // the low and high corners, in texels
PASSED vec2 rotation, half_size;
PASSED float crisp;
#endif

#ifdef VERTEX

in vec2 in_center;
in float in_radius, in_progress, in_softness, in_glow;
in vec4 in_color, in_end_color;

#ifdef PICTURES
in vec4 in_source;
in vec2 in_rotation;
in float in_aspect, in_crisp;
#endif

const float LEAST_RADIUS = 0.7;

void main() {
    center = in_center;
    softness = in_softness;
    glow = in_glow;

    // "transparent" has no hue, so a fade to or from it does not pass through black.
    vec4 first = in_color == vec4(0.0) ? vec4(in_end_color.rgb, 0.0) : in_color;
    vec4 last = in_end_color == vec4(0.0) ? vec4(in_color.rgb, 0.0) : in_end_color;
    color = premultiplied(mix(first, last, in_progress));
    color.a *= 1.0 - in_glow;  // premultiplied, with no opacity, is pure addition

    // One under a pixel across would flicker, so it grows fainter instead of smaller.
    radius = max(in_radius, LEAST_RADIUS);
    color *= (in_radius / radius) * (in_radius / radius);
#ifdef PICTURES
    source = in_source;
    rotation = in_rotation;
    half_size = radius * vec2(in_aspect, 1.0);
    crisp = in_crisp;
    if (in_aspect > 0.0) {
        place(center, rotation, (corner() * 2.0 - 1.0) * (half_size + 0.5));
        return;
    }
#endif
    place(center, vec2(1.0, 0.0), (corner() * 2.0 - 1.0) * (radius + 0.5));
}

#else

#ifdef PICTURES
uniform sampler2D atlas, normals;  // the first is premultiplied

void emit_picture() {
    vec2 offset = unrotate(rotation, gl_FragCoord.xy - center), outside = abs(offset) - half_size;
    vec2 texels = (source.zw - source.xy) / (2.0 * half_size);  // to a pixel
    vec2 texel = source.xy + (offset + half_size) * texels, boundary = round(texel);
#ifdef SNAPPED
    texel = mix(texel, floor(texel) + 0.5, crisp);
#else
    texel = boundary + clamp((texel - boundary) * max(crisp / texels, 1.0), -0.5, 0.5);
#endif
    vec2 uv = clamp(texel, source.xy + 0.5, source.zw - 0.5) / vec2(textureSize(atlas, 0));
    vec2 normal = vec2(0.0);
#ifdef NORMALS
    normal = rotate(rotation, (textureLod(normals, uv, 0.0).xy * 255.0 - 128.0) / 127.0);
#endif
    float covered = coverage(outside.x) * coverage(outside.y);
    emit(textureLod(atlas, uv, 0.0) * color * covered, normal, glow);
}
#endif

void main() {
#ifdef PICTURES
    if (half_size.x > 0.0) {
        emit_picture();
        return;
    }
#endif
    float away = distance(gl_FragCoord.xy, center);
    float puff = softness > 0.0 ? smoothstep(0.0, 1.0, (1.0 - away / radius) / softness) : 1.0;
    emit(color * coverage(away - radius) * puff, vec2(0.0), glow);
}

#endif
