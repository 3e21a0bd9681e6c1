#version 450
#extension GL_GOOGLE_include_directive : require
#include "object.glsl"

layout(location = 0) in vec2 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 colour;
layout(location = 0) out vec2 outUv;
layout(location = 1) out vec4 outColour;

void main() {
    outUv = uv;
    outColour = colour;
    gl_Position = object.model * vec4(position, 0.0, 1.0);
}
