layout(push_constant) uniform Object {
    mat4 model;
    vec4 tint;
    vec4 params; // Each shader says what it keeps here.
} object;
