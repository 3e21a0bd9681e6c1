#version 450
#extension GL_GOOGLE_include_directive : require
#include "world.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 colour;
layout(location = 0) out vec3 outPosition;
layout(location = 1) out vec3 outBedColour;

void main() {
    outPosition = position;
    outBedColour = colour.rgb * colour.rgb;
    gl_Position = world.viewProjection * vec4(position, 1.0);
}
