#version 450
#extension GL_GOOGLE_include_directive : require
#include "blur.glsl"

layout(binding = 3) uniform sampler2D sharper;

void main() {
    colour = vec4(blurred() + 0.6 * texelFetch(sharper, ivec2(gl_FragCoord.xy), 0).rgb, 1.0);
}
