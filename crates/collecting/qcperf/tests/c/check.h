/* What the test clients share. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "qcperf.h"

#define CHECK(holds) ((holds) ? (void)0 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #holds), exit(1)))
#define GIVES(code, call) CHECK((call) == QC_PERF_RETURN_CODE_##code)

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static inline void set(int *counter, int value) {
    pthread_mutex_lock(&mutex);
    *counter = value;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&mutex);
}

static inline void wait_for(const int *counter, int least) {
    pthread_mutex_lock(&mutex);
    while (*counter < least) pthread_cond_wait(&changed, &mutex);
    pthread_mutex_unlock(&mutex);
}
