#version 450
#extension GL_GOOGLE_include_directive : require
#include "object.glsl"
#include "world.glsl"
#include "skinning.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in uvec4 joints;
layout(location = 2) in vec4 weights;

void main() {
    gl_Position = world.lightProjection * (object.model * (skin(joints, weights) * vec4(position, 1.0)));
}
