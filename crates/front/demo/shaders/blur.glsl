#include "object.glsl"

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
layout(binding = 2) uniform sampler2D source;

// params.xy: how far from the centre the four samples lie
vec3 blurred() {
    vec4 reach = vec4(object.params.xy, -object.params.xy);
    return 0.25 * (textureLod(source, uv + reach.xy, 0.0).rgb + textureLod(source, uv + reach.zy, 0.0).rgb
        + textureLod(source, uv + reach.xw, 0.0).rgb + textureLod(source, uv + reach.zw, 0.0).rgb);
}
