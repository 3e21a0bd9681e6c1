#include "object.glsl"
#include "world.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 bedColour;
layout(location = 0) out vec4 colour;

vec4 shadeWater(vec2 slope) {
    vec3 ray = normalize(position - world.eye.xyz);
    vec3 mirrored = reflect(ray, normalize(vec3(-slope.x, 1.0, -slope.y)));
    mirrored.y = abs(mirrored.y);
    float glint = max(dot(mirrored, TO_SUN) * 160.0 - 159.0, 0.0);
    float grazing = 1.0 - 0.5 * (mirrored.y - ray.y);
    grazing *= grazing;
    vec3 sky = skyColour(mirrored) + SUNLIGHT * glint * glint * 2.5;
    return vec4(mix(bedColour, sky, grazing * grazing), 1.0);
}
