#version 450

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
layout(binding = 2) uniform sampler2D scene;
layout(binding = 3) uniform sampler2D bloom;

void main() {
    vec3 light = texelFetch(scene, ivec2(gl_FragCoord.xy), 0).rgb + 0.3 * textureLod(bloom, uv, 0.0).rgb;
    vec2 fromCentre = uv - 0.5;
    light *= 1.0 - 0.9 * dot(fromCentre, fromCentre);
    light = max(mix(vec3(dot(light, vec3(0.3, 0.5, 0.2))), light, 1.04), 0.0) * 0.92;
    // An S-curve with a short toe and a long shoulder, then a gamma of 2.
    vec3 curved = light * (light + 0.07);
    colour = vec4(sqrt(curved / (curved + 0.5 * light + 0.085)), 1.0);
}
