// One picture a quad, placed in the cells of a turned and stretched frame. Quads of one frame
// compute a shared corner from the same numbers, so every pixel belongs to exactly one of them.

PASSED vec2 origin, rotation, cell_size;
PASSED vec4 cells, source;  // low and high corners: in the frame, and in texels
PASSED vec4 soft;  // 1 for each of the left, bottom, right and top edges that is smoothed
PASSED vec4 color;
PASSED float crisp;

#ifdef VERTEX

in vec2 in_origin, in_rotation, in_cell_size;
in vec4 in_cells, in_source, in_soft, in_color;
in float in_crisp;

void main() {
    origin = in_origin;
    rotation = in_rotation;
    cell_size = in_cell_size;
    cells = in_cells;
    source = in_source;
    soft = in_soft;
    color = premultiplied(in_color);
    crisp = in_crisp;

    vec4 margin = soft / abs(cell_size).xyxy;
    vec2 cell = mix(cells.xy - margin.xy, cells.zw + margin.zw, equal(corner(), vec2(1.0)));
    place(origin, rotation, cell * cell_size);
}

#else

uniform sampler2D atlas;  // premultiplied

void main() {
    vec2 cell = unrotate(rotation, gl_FragCoord.xy - origin) / cell_size;
    vec2 texels_a_cell = (source.zw - source.xy) / (cells.zw - cells.xy);
    vec2 texel = source.xy + (cell - cells.xy) * texels_a_cell;

    // Crisp is linear filtering, squeezed into the one pixel that straddles each boundary.
    vec2 boundary = round(texel), squeeze = max(crisp * abs(cell_size) / texels_a_cell, 1.0);
    texel = boundary + clamp((texel - boundary) * squeeze, -0.5, 0.5);
    // Half a texel inside the picture, the filter cannot reach its neighbours in the atlas.
    texel = clamp(texel, source.xy + 0.5, source.zw - 0.5);

    vec4 outside = vec4(cells.xy - cell, cell - cells.zw) * abs(cell_size).xyxy;
    vec4 covered = 1.0 - soft * clamp(outside + 0.5, 0.0, 1.0);
    vec4 shown = textureLod(atlas, texel / vec2(textureSize(atlas, 0)), 0.0) * color;
    emit(shown * (covered.x * covered.y * covered.z * covered.w), vec2(0.0), 0.0);
}

#endif
