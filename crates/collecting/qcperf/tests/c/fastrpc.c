/* Stands in for libcdsprpc.so. It prints each call to stderr, and fails the one that FAIL names. */
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HANDLE 0x1234567890abcdefull

typedef union {
    struct {
        void *data;
        size_t length;
    } buffer;
    uint64_t handle;
} remote_arg;

static void *shared;
static int samples;

static int status(const char *call) { return getenv("FAIL") && !strcmp(getenv("FAIL"), call) ? 0x4e : 0; }

int remote_session_control(uint32_t request, int *data, uint32_t length) {
    fprintf(stderr, "control %u {%d, %d} %u\n", request, data[0], data[1], length);
    return status("control");
}

int remote_handle64_open(const char *uri, uint64_t *handle) {
    fprintf(stderr, "open %s\n", uri);
    *handle = HANDLE;
    return status("open");
}

int remote_handle64_invoke(uint64_t handle, uint32_t scalars, remote_arg *arguments) {
    assert(handle == HANDLE);
    fprintf(stderr, "invoke %#010x", scalars);
    for (size_t at = 0; at < arguments[0].buffer.length / 4; at++)
        fprintf(stderr, " %u", ((uint32_t *)arguments[0].buffer.data)[at]);
    fprintf(stderr, "\n");
    if (scalars >> 24 != 3) return status(scalars >> 24 == 2 ? "init" : "deinit");

    assert(arguments[1].buffer.length == 4 && arguments[2].buffer.length == 56);
    assert(arguments[2].buffer.data == shared);
    if (!samples) assert(!memcmp(shared, (char[56]){0}, 56));
    /* Only from the third call on are there figures to believe. */
    struct {
        float q6;
        uint32_t kilohertz;
        float reserved, hvx, hmx;
    } profile = {++samples < 3 ? 99 : 12.5f, 940801, 77, 25, 50};
    memcpy(shared, &profile, sizeof profile);
    *(int32_t *)arguments[1].buffer.data = samples == 2 ? 0 : 4;
    return samples == 1 ? 0x27 : 0;
}

int remote_handle64_close(uint64_t handle) {
    assert(handle == HANDLE);
    fprintf(stderr, "close\n");
    return 0;
}

void *rpcmem_alloc(int heap, uint32_t flags, int size) {
    fprintf(stderr, "alloc %d %#010x %d\n", heap, flags, size);
    return shared = status("alloc") ? NULL : memset(malloc(size), 0xff, size);
}

void rpcmem_free(void *memory) {
    assert(memory == shared);
    fprintf(stderr, "free\n");
    free(memory);
}
