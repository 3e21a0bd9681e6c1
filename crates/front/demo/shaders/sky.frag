#version 450
#extension GL_GOOGLE_include_directive : require
#include "world.glsl"

layout(location = 0) in vec3 ray;
layout(location = 0) out vec4 colour;
layout(binding = 2) uniform sampler2D clouds;

void main() {
    vec3 direction = normalize(ray);
    float fromSun = 1.0 - dot(direction, TO_SUN);
    float halo = 0.0035 / (fromSun + 0.0035);
    vec2 overhead = direction.xz / (abs(direction.y) + 0.1) * vec2(0.13, 0.24);
    vec2 cloud = textureLod(clouds, overhead + vec2(world.eye.w * 0.004, 0.0), 0.0).rg;
    vec3 cloudColour = mix(vec3(0.13, 0.09, 0.22), horizonColour(direction) * 1.35, cloud.g);
    vec3 sky = mix(skyColour(direction), cloudColour, cloud.r * clamp(direction.y * 9.0 - 0.9, 0.0, 0.9));
    float disc = clamp((0.00042 - fromSun) * 14000.0, 0.0, 1.0);
    colour = vec4(sky + SUNLIGHT * (halo * 0.42 + disc * 5.0), 1.0);
}
