#version 450

layout(location = 0) noperspective in float opacity;
layout(location = 0) out vec4 colour;

void main() {
    colour = vec4(0.72, 0.38, 0.36, opacity);
}
