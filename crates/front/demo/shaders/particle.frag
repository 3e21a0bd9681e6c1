#version 450

layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 tint;
layout(location = 0) out vec4 colour;

void main() {
    float inside = max(1.0 - dot(corner, corner), 0.0);
    colour = vec4(tint.rgb, tint.a * inside * inside);
}
