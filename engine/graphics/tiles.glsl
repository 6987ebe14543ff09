// One chunk of a tile grid a quad. Positions in cells count from the chunk's lower left corner.

PASSED vec2 origin, rotation, cell_size;
PASSED vec4 grid, owned;  // the whole grid's bounds, and the part that this chunk draws
PASSED vec4 tint, background, line_color;

#ifdef VERTEX

in vec2 in_origin, in_rotation, in_cell_size, in_cells;
in vec4 in_grid, in_tint, in_background, in_line_color;

void main() {
    origin = in_origin;
    rotation = in_rotation;
    cell_size = in_cell_size;
    grid = in_grid;
    tint = premultiplied(in_tint);
    background = premultiplied(in_background);
    // Lines fade out before they crowd together and hide the tiles.
    float smallest = min(abs(cell_size.x), abs(cell_size.y)) / density;
    line_color = premultiplied(in_line_color) * smoothstep(2.0, 6.0, smallest);

    vec2 margin = (density + 1.0) / abs(cell_size);
    owned.xy = -margin * vec2(equal(grid.xy, vec2(0.0)));
    owned.zw = in_cells + margin * vec2(equal(grid.zw, in_cells));
    place(origin, rotation, mix(-margin, in_cells + margin, corner()) * cell_size);
}

#else

uniform sampler2D colors;  // premultiplied, a texel a cell, with a rim of the neighbouring cells

vec2 cell_at(vec2 pixel) { return unrotate(rotation, pixel - origin) / cell_size; }

// How many pixels `cell` is outside the grid, along each of its axes.
vec2 outside(vec2 cell) { return max(grid.xy - cell, cell - grid.zw) * abs(cell_size); }

// Linear filtering, squeezed into the one pixel that straddles each boundary.
vec4 tile_color(vec2 cell) {
    vec2 boundary = round(cell), pixels = abs(cell_size);
    vec2 texel = boundary + clamp((cell - boundary) * max(pixels, 1.0), -0.5, 0.5) + 1.0;
    float level = max(0.0, -log2(min(pixels.x, pixels.y)));
    return textureLod(colors, texel / vec2(textureSize(colors, 0)), level);
}

float line_coverage() {
    // A line of odd width on a boundary between pixels is crisp only if moved half a pixel.
    float width = max(1.0, round(density));
    vec2 cell = cell_at(gl_FragCoord.xy - mod(width, 2.0) / 2.0);
    vec2 away = abs((cell - round(cell)) * cell_size), beyond = outside(cell) - width / 2.0;
    return min(max(stripe(away.x, width), stripe(away.y, width)), coverage(max(beyond.x, beyond.y)));
}

void main() {
    // From a little off centre, so that no pixel lies exactly between two chunks.
    vec2 nudged = cell_at(gl_FragCoord.xy + vec2(0.0137, 0.0071));
    if (any(lessThan(nudged, owned.xy)) || any(greaterThanEqual(nudged, owned.zw))) discard;

    vec2 cell = cell_at(gl_FragCoord.xy), beyond = outside(cell);
    vec4 tile = over(tile_color(cell) * tint, background);
    tile *= coverage(beyond.x) * coverage(beyond.y);
    emit(over(line_color * line_coverage(), tile), vec2(0.0), 0.0);
}

#endif
