layout(binding = 4) uniform Skeletons {
    mat4 bones[132];
};

// params.x: the figure's first bone
mat4 skin(uvec4 joints, vec4 weights) {
    uvec4 bone = joints + uint(object.params.x);
    return bones[bone.x] * weights.x + bones[bone.y] * weights.y;
}
