#version 450
#extension GL_GOOGLE_include_directive : require
#include "object.glsl"

layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 tint;
layout(location = 0) out vec4 colour;
layout(binding = 2) uniform sampler2D glyphs; // Distance from the nearest stroke

// params.x: pixels for one unit of distance
void main() {
    float away = textureLod(glyphs, uv, 0.0).r;
    float ink = clamp((0.27 - away) * object.params.x + 0.5, 0.0, 1.0);
    float shade = 0.45 * clamp(1.6 - away * 2.0, 0.0, 1.0);
    colour = vec4(tint.rgb * ink, tint.a * max(ink, shade));
}
