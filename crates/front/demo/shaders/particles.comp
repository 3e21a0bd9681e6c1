#version 450
#extension GL_GOOGLE_include_directive : require
#include "world.glsl"

layout(local_size_x = 64) in;

struct Particle {
    vec4 placeAndSize;
    vec4 colour;
};

layout(binding = 5) writeonly buffer Particles {
    Particle particles[];
};

vec4 random(uint seed) {
    uvec4 bits = (seed * 4u + uvec4(1, 2, 3, 4)) * 0x9e3779b1u;
    bits = (bits ^ (bits >> 15)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 13)) * 0x297a2d39u;
    return vec4(bits >> 8) / 16777216.0;
}

// One work group for each emitter. A particle depends on the time alone, so frames repeat exactly.
void main() {
    vec4 r = random(gl_GlobalInvocationID.x);
    vec3 spread = r.xyz * 2.0 - 1.0;
    vec3 fire = world.campfire.xyz - vec3(0.0, 0.75, 0.0);
    float time = world.eye.w;
    Particle particle;
    if (gl_WorkGroupID.x == 0) { // Flames
        float age = fract(r.w + time * 0.9);
        vec3 place = fire + vec3(spread.x * 0.42 * (1.0 - age), age * (1.0 + r.y), spread.z * 0.42 * (1.0 - age));
        particle.placeAndSize = vec4(place, mix(0.42, 0.12, age));
        particle.colour = vec4(mix(vec3(2.2, 0.55, 0.05), vec3(1.8, 0.2, 0.02), age), 0.42 - 0.2 * age);
    } else if (gl_WorkGroupID.x == 1) { // Embers
        float age = fract(r.w + time * 0.22);
        vec3 drift = spread * age * 1.1 + vec3(age * age + 0.2 * sin(age * 9.0 + r.y * 6.0), 0.8 + age * 4.2, 0.0);
        particle.placeAndSize = vec4(fire + drift, 0.035 + 0.03 * r.y);
        particle.colour = vec4(6.0, 1.3, 0.15, 1.0 - age);
    } else { // Fireflies
        vec3 place = fire + vec3(-2.0, 1.2, -3.0) + spread * vec3(15.0, 1.1, 10.0);
        particle.placeAndSize = vec4(place + 0.4 * sin(time * 0.7 + r.wxy * 40.0), 0.06);
        particle.colour = vec4(4.5, 4.6, 0.9, max(sin(time * 2.0 + r.w * 40.0), 0.1));
    }
    particles[gl_GlobalInvocationID.x] = particle;
}
