#version 450
#extension GL_GOOGLE_include_directive : require
#include "object.glsl"

layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 tint;
layout(location = 0) out vec4 colour;
layout(binding = 2) uniform sampler2D sprite;

// params: half the width and height, the corner radius and the rim's width, all in pixels
// tint: the rim's colour
void main() {
    vec2 corner = abs(uv * 2.0 - 1.0) * object.params.xy - object.params.xy + object.params.z;
    float inside = object.params.z - length(max(corner, 0.0));
    colour = mix(object.tint, tint * textureLod(sprite, uv, 0.0), clamp(inside - object.params.w + 0.5, 0.0, 1.0));
    colour.a *= clamp(inside + 0.5, 0.0, 1.0);
}
