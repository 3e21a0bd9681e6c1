#version 450
#extension GL_GOOGLE_include_directive : require
#include "object.glsl"
#include "world.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec3 outMirrored;

// params.x: ripples
// They run over the surface, as if the gold were molten.
float ripples() {
    vec3 heading = vec3(3.0, 2.0, 1.0);
    float height = 0.0;
    for (int i = int(object.params.x); i > 0; i--) {
        height += sin(dot(position, heading) + height * 0.1 + world.eye.w);
        heading = heading.yzx * vec3(1.02, -1.01, 1.03);
    }
    return height * 0.1 / object.params.x;
}

void main() {
    vec4 placed = object.model * vec4(position + normal * ripples(), 1.0);
    outMirrored = reflect(normalize(placed.xyz - world.eye.xyz), normalize(mat3(object.model) * normal));
    gl_Position = world.viewProjection * placed;
}
