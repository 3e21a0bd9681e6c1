uniform vec4 tint;
uniform vec2 amounts;
in vec2 local;
out vec4 colour;

// Sums far more waves than the eye can tell apart, each bent by the ones before.
void main() {
    const mat2 GOLDEN_TURN = mat2(-0.7374, 0.6755, -0.6755, -0.7374);
    vec2 at = vec2(12.0 * local.x, 30.0) / (1.6 - local.y);
    vec2 heading = vec2(0.0, 1.0);
    float slope = 0.0;
    for (int i = int(amounts.y); i > 0; i--) {
        float wave = cos(dot(at, heading) + float(i * i));
        slope += heading.y * wave;
        at += heading * wave * 0.02;
        heading = GOLDEN_TURN * heading * 1.005;
    }
    colour = vec4(tint.rgb + 0.12 * slope * inversesqrt(amounts.y) + 0.1 * local.y, 1.0);
}
