// A stand-in for /dev/kgsl-3d0, to be preloaded. Each group has four counters.
//
// "kernel" makes the device exist, "gate" closes its gate, "held" leaves the shader cores' group
// no counter, and "full" leaves no group any. With "denied" or "unknown" it refuses each counter,
// and with "partly" those of the shader cores. With "revised" its chip has an id that no table lists.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stand_in.h"

struct property { uint32_t type; void *value; size_t size; };
struct info { uint32_t device, chip, mmu; unsigned long base; uint32_t gpu; size_t size; };
struct get { uint32_t group, countable, offset, offset_high, pad; };
struct put { uint32_t group, countable, pad[2]; };
struct entry { uint32_t group, countable; uint64_t value; };
struct read { struct entry *entries; uint32_t count, pad[2]; };

enum { GROUPS = 0x37, SLOTS = 4, SHADER_CORES = 0x0A };

uint64_t work_done;
static bool is_reserved[GROUPS][256];
static int slots_used[GROUPS];

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = va_arg(rest, mode_t);
    va_end(rest);
    bool is_ours = !strcmp(path, "/dev/kgsl-3d0") && is_set("kernel");
    return syscall(SYS_openat, AT_FDCWD, is_ours ? "/dev/null" : path, flags, mode);
}

static int fail(int cause) {
    errno = cause;
    return -1;
}

static int reserve(const struct get *it) {
    if (is_set("denied") || (is_set("partly") && it->group == SHADER_CORES)) return fail(EACCES);
    if (it->group >= GROUPS || is_set("unknown")) return fail(EINVAL);
    bool is_held = is_set("full") || (is_set("held") && it->group == SHADER_CORES);
    if (is_held || slots_used[it->group] == SLOTS) return fail(EBUSY);
    REQUIRE(!is_reserved[it->group][it->countable]);
    is_reserved[it->group][it->countable] = true;
    slots_used[it->group]++;
    return 0;
}

static int release(const struct put *it) {
    REQUIRE(is_reserved[it->group][it->countable]);
    is_reserved[it->group][it->countable] = false;
    slots_used[it->group]--;
    return 0;
}

static int read_counters(const struct read *it) {
    if (is_set("gate")) return fail(EPERM);
    if (it->count < 1 || it->count > 100) return fail(EINVAL);
    for (struct entry *entry = it->entries; entry < it->entries + it->count; entry++) {
        uint64_t value = (1ull << 60) + counted(work_done, entry->group, entry->countable);
        entry->value = is_reserved[entry->group][entry->countable] ? value : 0;
    }
    return 0;
}

int ioctl(int file, unsigned long request, ...) {
    va_list rest;
    va_start(rest, request);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    switch ((uint32_t)request) {
    case _IOWR(0x09, 0x02, struct property): {
        struct property *it = argument;
        if (it->type != 1 || it->size != sizeof(struct info)) return fail(EINVAL);
        *(struct info *)it->value = (struct info){.chip = ADRENO_740 + is_set("revised")};
        return 0;
    }
    case _IOWR(0x09, 0x38, struct get): return reserve(argument);
    case _IOW(0x09, 0x39, struct put): return release(argument);
    case _IOWR(0x09, 0x3B, struct read): return read_counters(argument);
    default: return syscall(SYS_ioctl, file, request, argument);
    }
}
