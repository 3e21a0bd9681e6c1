layout(binding = 0) uniform World {
    mat4 viewProjection;
    mat4 lightProjection;
    vec4 eye; // w: time in seconds
    // A ray through the screen at (x, y) is forward + x * right + y * down.
    vec4 forward;
    vec4 right;
    vec4 down;
    vec4 toLight;
    vec4 campfire;
} world;

const vec3 TO_SUN = vec3(-0.3310, 0.1392, -0.9333);
const vec3 SUNLIGHT = vec3(2.7, 1.55, 0.75);

vec3 horizonColour(vec3 direction) {
    float sunward = max(dot(direction, TO_SUN), 0.0);
    sunward *= sunward;
    sunward *= sunward;
    return mix(vec3(0.62, 0.25, 0.30), vec3(1.45, 0.46, 0.11), sunward * sunward);
}

vec3 skyColour(vec3 direction) {
    float low = 1.0 - clamp(direction.y * 2.1 - 0.1, 0.0, 1.0);
    return mix(vec3(0.025, 0.06, 0.24), horizonColour(direction), low * low * low);
}
