#version 450
#extension GL_GOOGLE_include_directive : require
#include "object.glsl"
#include "quad.glsl"
#include "world.glsl"

layout(location = 0) noperspective out float outOpacity;

// params: layers, a layer's height as a share of the screen's
// Each instance is a band across the screen, from far to near, that fades towards its edges.
void main() {
    vec2 corner = quadCorner(gl_VertexIndex % 6);
    float side = gl_VertexIndex < 6 ? -1.0 : 1.0;
    float fromMiddle = corner.y * 0.5 + 0.5;
    float range = mix(85.0, 14.0, sqrt((gl_InstanceIndex + 0.5) / object.params.x));
    vec4 onAxis = world.viewProjection * vec4(world.eye.xyz + world.forward.xyz * range, 1.0);
    vec2 screen = vec2(corner.x, side * fromMiddle * object.params.y - 0.08);
    outOpacity = (1.0 - fromMiddle) * object.tint.a;
    gl_Position = vec4(screen, onAxis.z / onAxis.w, 1.0);
}
