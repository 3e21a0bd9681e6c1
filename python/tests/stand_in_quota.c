// A stand-in for a disk quota, which only root could set. While the file that ROOM_TAKER names is
// there, no file without a name can be made, and SQLite's log cannot be written.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int is_used_up(void) {
    if (access(getenv("ROOM_TAKER"), F_OK) != 0) return 0;
    errno = EDQUOT;
    return 1;
}

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int);
    va_end(rest);
    if ((flags & O_TMPFILE) == O_TMPFILE && is_used_up()) return -1;
    return syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

ssize_t pwrite64(int file, const void *bytes, size_t count, off64_t place) {
    char link[40], path[4096] = {0};
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    if (readlink(link, path, sizeof path - 1) > 0 && strstr(path, ".db-wal") && is_used_up()) return -1;
    return syscall(SYS_pwrite64, file, bytes, count, place);
}
