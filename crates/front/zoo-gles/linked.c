/* The one case that is no Rust: an app that links the libraries. The tests compile it. */
#include <stdio.h>

void *eglGetDisplay(void *);
void *eglCreateContext(void *, void *, void *, const int *);
void *eglCreatePbufferSurface(void *, void *, const int *);
unsigned eglInitialize(void *, int *, int *);
unsigned eglChooseConfig(void *, const int *, void **, int, int *);
unsigned eglMakeCurrent(void *, void *, void *, void *);
unsigned eglSwapBuffers(void *, void *);
unsigned glCreateProgram(void);
unsigned glCreateShader(unsigned);
void glShaderSource(unsigned, int, const char **, const int *);
void glCompileShader(unsigned);
void glAttachShader(unsigned, unsigned);
void glLinkProgram(unsigned);
void glUseProgram(unsigned);
void glClear(unsigned);
void glDrawArrays(unsigned, int, int);
void glReadPixels(int, int, int, int, unsigned, unsigned, void *);

int main(void) {
    /* EGL_SURFACE_TYPE: pbuffer. EGL_RENDERABLE_TYPE: OpenGL ES 2. EGL_RED_SIZE: 8. */
    const int wanted[] = {0x3033, 1, 0x3040, 4, 0x3024, 8, 0x3038};
    const int version[] = {0x3098, 2, 0x3038}, size[] = {0x3057, 8, 0x3056, 8, 0x3038};
    const char *sources[] = {
        "void main() { gl_FragColor = vec4(1, 0, 1, 1); }",
        "void main() { gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 4.0; }",
    };
    void *display = eglGetDisplay(0), *config;
    int count;
    if (!eglInitialize(display, 0, 0) || !eglChooseConfig(display, wanted, &config, 1, &count)) return 1;
    void *surface = eglCreatePbufferSurface(display, config, size);
    if (!eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, 0, version))) return 1;
    unsigned program = glCreateProgram();
    for (int stage = 0; stage < 2; stage++) {
        unsigned shader = glCreateShader(0x8B30 + stage);
        glShaderSource(shader, 1, &sources[stage], 0);
        glCompileShader(shader);
        glAttachShader(program, shader);
    }
    glLinkProgram(program);
    glUseProgram(program);
    for (int frame = 0; frame < 5; frame++) {
        unsigned pixel;
        glClear(0x4000);
        glDrawArrays(0, 0, 1);
        glReadPixels(4, 4, 1, 1, 0x1908, 0x1401, &pixel);
        printf("result %08x\n", pixel);
        eglSwapBuffers(display, surface);
    }
    return 0;
}
