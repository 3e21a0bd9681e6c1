#version 450
#extension GL_GOOGLE_include_directive : require
#include "world.glsl"

layout(location = 0) in vec3 position;
layout(location = 0) out vec3 outRay;

void main() {
    outRay = position;
    // On the far plane, and the same wherever the eye is.
    gl_Position = (world.viewProjection * vec4(position, 0.0)).xyww;
    gl_Position.z *= 0.999999;
}
