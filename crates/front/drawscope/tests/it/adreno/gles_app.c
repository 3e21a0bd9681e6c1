// An OpenGL ES app with three draws, of 3, 30 and 300 vertices. It loads the layer in $GLES_LAYER as
// Android's EGL would, over a real driver that it makes pass for Qualcomm's.
//
// "monitors" adds GL_AMD_performance_monitor, with the quirks that are reported of that driver.
#include <dlfcn.h>

#include "stand_in.h"

#define COUNT(array) (sizeof(array) / sizeof(*(array)))
typedef void *(*Function)();

static Function (*real)(const char *name);
static Function (*through_layer)(const char *name, Function next);
static uint32_t error;
static bool is_global;

enum { UINT = 0x1405, FLOAT = 0x1406, UINT64 = 0x8BC2, GLOBAL_MODE = 0x8FA0, SHADER_CORES = 0x0A };

static const struct { uint32_t group, id, type; const char *group_name, *name; } COUNTERS[] = {
    {0x00, 0, FLOAT, "CP", "PERF_CP_ALWAYS_COUNT"},
    {0x02, 25, UINT, "PC", "PERF_PC_VS_INVOCATIONS"},
    {0x2D, 25, UINT64, "BV_PC", "PERF_PC_VS_INVOCATIONS"},
    {SHADER_CORES, 101, UINT64, "SP", "PERF_SP_PIXELS"},
    {SHADER_CORES, 40, UINT64, "SP", "PERF_SP_FS_STAGE_FULL_ALU_INSTRUCTIONS"},
};
#define EACH(it) for (__auto_type it = COUNTERS; it < COUNTERS + COUNT(COUNTERS); it++)

static struct { uint32_t chosen, cores; bool is_spoiled, has_result; uint64_t work; } monitors[4096];
static uint32_t monitor_count, running;

static void GetPerfMonitorGroupsAMD(int *count, int size, uint32_t *out) {
    *count = 4;
    for (int at = 0; at < size; at++) out[at] = COUNTERS[at].group;
}

static void GetPerfMonitorCountersAMD(uint32_t group, int *count, int *slots, int size, uint32_t *out) {
    *count = 0, *slots = 2;
    EACH(it) if (it->group == group && (++*count <= size)) *out++ = it->id;
}

static void GetPerfMonitorGroupStringAMD(uint32_t group, int size, int *length, char *out) {
    EACH(it) if (it->group == group) *length = snprintf(out, size, "%s", it->group_name);
}

static void GetPerfMonitorCounterStringAMD(uint32_t group, uint32_t id, int size, int *length, char *out) {
    EACH(it) if (it->group == group && it->id == id) *length = snprintf(out, size, "%s", it->name);
}

static void GetPerfMonitorCounterInfoAMD(uint32_t group, uint32_t id, uint32_t name, uint32_t *out) {
    EACH(it) if (it->group == group && it->id == id) *out = it->type;
}

static void GenPerfMonitorsAMD(int count, uint32_t *out) {
    REQUIRE(count == 1 && ++monitor_count < COUNT(monitors));
    *out = monitor_count;
}

static void DeletePerfMonitorsAMD(void) {}

// One of the shader cores' two slots is held by the kernel.
static void SelectPerfMonitorCountersAMD(uint32_t monitor, uint8_t enable, uint32_t group, int count, uint32_t *ids) {
    REQUIRE(enable && count == 1 && !is_global);
    if (group == SHADER_CORES && monitors[monitor].cores++) monitors[monitor].is_spoiled = true, error = 0x0502;
    EACH(it) if (it->group == group && it->id == *ids) monitors[monitor].chosen |= 1 << (it - COUNTERS);
}

static void BeginPerfMonitorAMD(uint32_t monitor) {
    REQUIRE(!monitors[monitor].is_spoiled && !running);
    running = monitor;
    monitors[monitor].work = work_done;
}

static void EndPerfMonitorAMD(uint32_t monitor) {
    running = 0;
    monitors[monitor].work = is_set("gate") ? 0 : work_done - monitors[monitor].work;
    monitors[monitor].has_result = is_global;
}

static void GetPerfMonitorCounterDataAMD(uint32_t monitor, uint32_t name, int size, uint32_t *out, int *written) {
    uint32_t words[32], *end = words;
    EACH(it) if (monitors[monitor].chosen & 1 << (it - COUNTERS)) {
        uint64_t value = counted(monitors[monitor].work, it->group, it->id);
        *end++ = it->group, *end++ = it->id;
        memcpy(end, it->type == FLOAT ? (void *)&(float){value} : &value, it->type == UINT64 ? 8 : 4);
        end += it->type == UINT64 ? 2 : 1;
    }
    *written = 4;
    if (name == 0x8BC4) *out = monitors[monitor].has_result;
    else if (name == 0x8BC5) *out = 4 * (end - words);
    else REQUIRE(monitors[monitor].has_result && size >= 4 * (end - words)), memcpy(out, words, *written = 4 * (end - words));
}

static void Enable(uint32_t what) { what == GLOBAL_MODE ? (void)(is_global = true) : (void)real("glEnable")(what); }
static void Disable(uint32_t what) { what == GLOBAL_MODE ? (void)(is_global = false) : (void)real("glDisable")(what); }
static void Finish(void) { REQUIRE(!running), real("glFinish")(); }

static uint32_t GetError(void) {
    uint32_t own = error;
    error = 0;
    return own ? own : (uintptr_t)real("glGetError")();
}

static const char *GetString(uint32_t name) {
    return name == 0x1F01 ? "Adreno (TM) 740" : name == 0x1F02 ? "OpenGL ES 3.2 V@0676.0" : real("glGetString")(name);
}

static void DrawArrays(uint32_t mode, int first, int count) {
    work_done += count;
    real("glDrawArrays")(mode, first, count);
}

static void Clear(uint32_t mask) {
    work_done += WORK_OF_A_PASS;
    real("glClear")(mask);
}

// A fragment section at 0x120, whose second descriptor leads to `mul.f`, `stp` and `end`.
static const uint32_t BINARY[] = {
    0xB10BCACE, [0x54 / 4] = 0x120, [(0x120 + 0x14) / 4] = 0x1C, 2,
    1, 0, 0, 0, 0, 10, 0x44, 24, 1, 0,
    0x10000002, 0x40700000, 0x01803E02, 0xC1425B50, 0, 0x03000000,
};

static void GetProgramiv(uint32_t program, uint32_t name, int *out) {
    name == 0x8741 ? (void)(*out = sizeof BINARY) : (void)real("glGetProgramiv")(program, name, out);
}

static void GetProgramBinary(uint32_t program, int size, int *length, uint32_t *format, void *out) {
    memcpy(out, BINARY, *length = is_set("short") ? size - 8 : size);
}

// The program stays as it was linked.
static void ProgramBinary(void) {}

#define OFFER(function) if (!strcmp(name, "gl" #function)) return (Function)function

static Function driver(void *layer, const char *name) {
    OFFER(Enable); OFFER(Disable); OFFER(Finish); OFFER(GetError); OFFER(GetString); OFFER(DrawArrays); OFFER(Clear);
    OFFER(GetProgramiv); OFFER(GetProgramBinary); OFFER(ProgramBinary);
    // Android answers with a stub for what the driver lacks.
    if (!is_set("monitors")) return strstr(name, "PerfMonitor") ? (Function)DeletePerfMonitorsAMD : real(name);
    OFFER(GetPerfMonitorGroupsAMD); OFFER(GetPerfMonitorCountersAMD); OFFER(GetPerfMonitorGroupStringAMD);
    OFFER(GetPerfMonitorCounterStringAMD); OFFER(GetPerfMonitorCounterInfoAMD); OFFER(GenPerfMonitorsAMD);
    OFFER(DeletePerfMonitorsAMD); OFFER(SelectPerfMonitorCountersAMD); OFFER(BeginPerfMonitorAMD);
    OFFER(EndPerfMonitorAMD); OFFER(GetPerfMonitorCounterDataAMD);
    return real(name);
}

#define CALL(name, ...) through_layer(#name, driver(NULL, #name))(__VA_ARGS__)

static void add_shader(void *program, uint32_t type, const char *text) {
    void *shader = CALL(glCreateShader, type);
    CALL(glShaderSource, shader, 1, &text, NULL);
    CALL(glCompileShader, shader);
    CALL(glAttachShader, program, shader);
}

int main(void) {
    real = dlsym(dlopen("libEGL.so.1", RTLD_NOW), "eglGetProcAddress");
    void *layer = dlopen(getenv("GLES_LAYER"), RTLD_NOW | RTLD_LOCAL);
    REQUIRE(real && getenv("GLES_LAYER") && layer);
    ((Function)dlsym(layer, "AndroidGLESLayer_Initialize"))(layer, driver);
    through_layer = dlsym(layer, "AndroidGLESLayer_GetProcAddress");

    enum { SURFACELESS = 0x31DD, NONE = 0x3038 };
    void *config, *display = CALL(eglGetPlatformDisplay, SURFACELESS, NULL, NULL);
    int found, pbuffer_for_es3[] = {0x3033, 1, 0x3040, 0x40, 0x3024, 8, 0x3021, 8, NONE};
    CALL(eglInitialize, display, NULL, NULL);
    CALL(eglChooseConfig, display, pbuffer_for_es3, &config, 1, &found);
    REQUIRE(found);
    void *surface = CALL(eglCreatePbufferSurface, display, config, (int[]){0x3057, 32, 0x3056, 32, NONE});
    void *context = CALL(eglCreateContext, display, config, NULL, (int[]){0x3098, 3, NONE});
    CALL(eglMakeCurrent, display, surface, surface, context);

    void *program = CALL(glCreateProgram);
    add_shader(program, 0x8B31, "#version 300 es\nvoid main() { gl_Position = vec4(gl_VertexID % 3 == 1, gl_VertexID % 3 == 2, 0, 1); }");
    add_shader(program, 0x8B30, "#version 300 es\nout lowp vec4 colour;\nvoid main() { colour = vec4(1); }");
    CALL(glLinkProgram, program);
    if (is_set("binary")) CALL(glProgramBinary, program, 0, BINARY, sizeof BINARY);
    CALL(glUseProgram, program);
    for (;;) {
        CALL(glClear, 0x4000);
        for (int vertices = 3; vertices <= 300; vertices *= 10) CALL(glDrawArrays, 4, 0, vertices);
        CALL(eglSwapBuffers, display, surface);
    }
}
