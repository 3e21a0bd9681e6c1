/* The version of drawscope that this library comes from. */
#ifndef QCPERF_VERSION_INFO_H
#define QCPERF_VERSION_INFO_H

#include <stdint.h>

#define LIBQCPERF_VERSION_MAJOR 0
#define LIBQCPERF_VERSION_MINOR 1
#define LIBQCPERF_VERSION_PATCH 0
#define LIBQCPERF_VERSION_BUILD 0

/* These headers are not generated, so they know nothing of a particular build. */
#define LIBQCPERF_BUILD_TIMESTAMP "unknown"
#define LIBQCPERF_GIT_HASH "unknown"

struct QcPerfVersionInfo {
    uint8_t build;
    uint8_t major;
    uint8_t minor;
    uint8_t patch;
};

#endif
