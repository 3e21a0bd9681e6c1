#version 450
#extension GL_GOOGLE_include_directive : require
#include "object.glsl"
#include "quad.glsl"

layout(location = 0) out vec2 outCorner;

void main() {
    // Vertices after the sixth all lie in one corner, so their triangles have no area.
    outCorner = quadCorner(min(gl_VertexIndex, 6));
    gl_Position = object.model * vec4(outCorner, 0.0, 1.0);
}
