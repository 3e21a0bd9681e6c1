#version 450
#extension GL_GOOGLE_include_directive : require
#include "object.glsl"

layout(location = 0) in vec2 corner;
layout(location = 0) out vec4 colour;

// card.frag after an edit that adds grain. params.y: its octaves.
void main() {
    vec2 point = corner;
    for (int i = int(object.params.x); i > 0; i--) {
        point = corner * 0.4 + vec2(point.x * point.x - point.y * point.y, 2.0 * point.x * point.y);
        point = clamp(point + vec2(-0.55, 0.3), -1.2, 1.2);
    }
    float grain = corner.x;
    for (int i = int(object.params.y); i > 0; i--) {
        grain = fract(grain * 17.31 + corner.y);
    }
    colour = vec4(object.tint.rgb * (0.65 + 0.25 * point.x + 0.05 * grain), object.tint.a);
}
