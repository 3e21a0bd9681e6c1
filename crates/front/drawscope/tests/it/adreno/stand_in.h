// What the stand-in drivers share: a GPU whose counts are known.
//
// A draw's work is its vertices times its instances, and every pass adds some of its own. A
// countable counts the work times the sum of 1, its group's id and its own.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ADRENO_740 0x43050A01
#define WORK_OF_A_PASS 1000

// All that has been submitted.
extern uint64_t work_done;

static inline uint64_t counted(uint64_t work, uint32_t group, uint32_t countable) {
    return work * (1 + group + countable);
}

// Whether STAND_IN holds this word.
static inline bool is_set(const char *word) { return strstr(getenv("STAND_IN"), word); }

#define REQUIRE(condition) \
    ((condition) ? (void)0 : (fputs("stand-in: not " #condition "\n", stderr), abort()))
