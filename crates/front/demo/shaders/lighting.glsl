// Lighting is done for each vertex; a fragment adds only its texture and its shadow.
layout(location = 0) out vec2 outUv;
layout(location = 1) out vec3 outShadowPosition;
layout(location = 2) out vec3 outAmbient;
layout(location = 3) out vec3 outSunlit;
layout(location = 4) out vec3 outHaze;

void light(vec3 position, vec3 normal, vec2 uv, vec3 colour, float glow) {
    vec3 ray = position - world.eye.xyz;
    float range = length(ray);
    float haze = 1.0 - exp2(-max(range - 25.0, 0.0) * 0.0055);
    vec3 albedo = colour * colour * object.tint.rgb * (1.0 - haze);

    vec3 toFire = world.campfire.xyz - position;
    float fire = (0.3 + max(dot(normal, normalize(toFire)), 0.0)) / (0.8 + dot(toFire, toFire));
    vec3 ambient = mix(vec3(0.20, 0.15, 0.16), vec3(0.27, 0.32, 0.52), normal.y * 0.5 + 0.5);
    ambient += vec3(1.0, 0.36, 0.08) * fire * world.campfire.w;

    outUv = uv;
    outShadowPosition = (world.lightProjection * vec4(position + normal * 0.07, 1.0)).xyz;
    outShadowPosition.xy = outShadowPosition.xy * 0.5 + 0.5;
    outShadowPosition.z = min(outShadowPosition.z, 1.0);
    outAmbient = albedo * (ambient + glow * 9.0);
    outSunlit = albedo * SUNLIGHT * max(dot(normal, world.toLight.xyz), 0.0);
    outHaze = mix(vec3(0.08, 0.10, 0.32), horizonColour(ray / range), 0.16) * haze;
    gl_Position = world.viewProjection * vec4(position, 1.0);
}
