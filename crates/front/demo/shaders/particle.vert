#version 450
#extension GL_GOOGLE_include_directive : require
#include "quad.glsl"
#include "world.glsl"

layout(location = 0) in vec4 placeAndSize;
layout(location = 1) in vec4 colour;
layout(location = 0) out vec2 outCorner;
layout(location = 1) out vec4 outColour;

void main() {
    outCorner = quadCorner(gl_VertexIndex);
    outColour = colour;
    vec3 offset = normalize(world.right.xyz) * outCorner.x + normalize(world.down.xyz) * outCorner.y;
    gl_Position = world.viewProjection * vec4(placeAndSize.xyz + offset * placeAndSize.w, 1.0);
}
