#version 450
#extension GL_GOOGLE_include_directive : require
#include "surface.glsl"

// Too far away for textures or shadows to show.
void main() {
    colour = vec4(ambient + sunlit + haze, 1.0);
}
