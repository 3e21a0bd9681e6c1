// The corners of two counter-clockwise triangles, from -1 to 1, for vertices 0 to 5.
vec2 quadCorner(int vertex) {
    return vec2((0x34 >> vertex) & 1, (0x16 >> vertex) & 1) * 2.0 - 1.0;
}
