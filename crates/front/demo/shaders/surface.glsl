layout(location = 0) in vec2 uv;
layout(location = 1) in vec3 shadowPosition;
layout(location = 2) in vec3 ambient;
layout(location = 3) in vec3 sunlit;
layout(location = 4) in vec3 haze;
layout(location = 0) out vec4 colour;

layout(binding = 1) uniform sampler2DShadow shadowMap;

// Textures hold a brightness that averages about two thirds.
vec4 shade(vec3 detail) {
    float unshadowed = textureLod(shadowMap, shadowPosition, 0.0);
    return vec4(detail * 1.5 * (ambient + sunlit * unshadowed) + haze, 1.0);
}
