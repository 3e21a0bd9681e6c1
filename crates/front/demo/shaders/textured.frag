#version 450
#extension GL_GOOGLE_include_directive : require
#include "surface.glsl"

layout(binding = 2) uniform sampler2D albedo;

void main() {
    colour = shade(texture(albedo, uv).rgb);
}
