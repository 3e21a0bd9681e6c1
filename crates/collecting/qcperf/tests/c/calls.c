/* The order of calls, every return code, and delivery. Built with WRAP_MALLOC when linked statically. */
#include <time.h>

#include "check.h"

#define DUMMY QC_PERF_BACKEND_DUMMY

static struct QcPerfRequest request = {.capability_id = 0, .streaming_rate = 100, .sampling_rate = 50};
static struct QcPerfBackendInfo info;
static int batches, width, drops;
static uint64_t counts[5], last_time;

#ifdef WRAP_MALLOC
static bool has_no_memory;
void *__real_malloc(size_t size);
void *__wrap_malloc(size_t size) { return has_no_memory ? NULL : __real_malloc(size); }
#endif

static enum QcPerfReturnCode ignore(struct QcPerfData *data) { return data ? 0 : 1; }

static enum QcPerfReturnCode check_dummy(struct QcPerfData *data) {
    CHECK(data->backend_id == DUMMY && data->capabilityId == (width == 10));
    CHECK(data->metric_response_len == 1u * width || data->metric_response_len == 2u * width);
    for (uint32_t at = 0; at < data->metric_response_len; at++) {
        struct QcPerfMetricResponse *record = &data->metric_response[at];
        struct QcPerfGenericType *value = &record->metric_value;
        CHECK(record->metric_id == at % width && value->data_type == at % 5);
        CHECK(at % width ? record->timestamp == last_time : record->timestamp > last_time);
        last_time = record->timestamp;
        uint64_t count = ++counts[at % 5];
        char text[40];
        snprintf(text, sizeof text, "dummy_string_%d", (int)count);
        switch (value->data_type) {
        case QC_PERF_DATA_TYPE_BOOL: CHECK(value->bool_value); break;
        case QC_PERF_DATA_TYPE_UINT64: CHECK(value->uint64_value == count); break;
        case QC_PERF_DATA_TYPE_INT64: CHECK(value->int64_value == (int64_t)count); break;
        case QC_PERF_DATA_TYPE_DOUBLE: CHECK(value->double_value == count / 10.0); break;
        case QC_PERF_DATA_TYPE_STRING:
            CHECK(!strcmp(value->string_value, text) && value->string_value_len == strlen(text));
        }
    }
    set(&batches, batches + 1);
    return QC_PERF_RETURN_CODE_FAILED;
}

static void all_refuse(enum QcPerfBackendId id, enum QcPerfReturnCode code) {
    CHECK(qcperf_get_capabilities_info(id, &info) == code);
    CHECK(qcperf_set_data_callback(id, ignore) == code);
    CHECK(qcperf_start(id, &request) == code);
    CHECK(qcperf_stop(id, &request) == code);
    CHECK(qcperf_disconnect_backend(id) == code);
}

static void before_init(void) {
    struct QcPerfVersionInfo version;
    GIVES(NULL_POINTER, qcperf_version(NULL));
    GIVES(SUCCESS, qcperf_version(&version));
    CHECK(version.major == LIBQCPERF_VERSION_MAJOR && version.minor == LIBQCPERF_VERSION_MINOR);
    CHECK(version.patch == LIBQCPERF_VERSION_PATCH && version.build == LIBQCPERF_VERSION_BUILD);

    struct QcPerfReturnCodeInfo errors[17];
    GIVES(INVALID_ARGUMENTS, qcperf_get_error_info(0, NULL));
    for (unsigned code = 0; code < 17; code++) {
        GIVES(SUCCESS, qcperf_get_error_info(code, &errors[code]));
        CHECK(errors[code].return_code == code && errors[code].info_str_len > 0);
        CHECK(errors[code].info_str_len == strlen((char *)errors[code].info_str));
        for (unsigned other = 0; other < code; other++)
            CHECK(strcmp((char *)errors[code].info_str, (char *)errors[other].info_str));
    }

#ifdef WRAP_MALLOC
    has_no_memory = true;
    enum QcPerfReturnCode starved = qcperf_init();
    has_no_memory = false;
    GIVES(CALLOC_FAILED, starved);
#endif
    GIVES(NOT_INITIALIZED, qcperf_connect_backend(QC_PERF_BACKEND_MAX, NULL));
    all_refuse(QC_PERF_BACKEND_MAX, QC_PERF_RETURN_CODE_NOT_INITIALIZED);
    GIVES(NOT_INITIALIZED, qcperf_deinit());
}

static void before_connect(void) {
    GIVES(ALREADY_INITIALIZED, qcperf_init());
    enum QcPerfBackendId unknown[] = {QC_PERF_BACKEND_MAX, 256, -1};
    for (int at = 0; at < 3; at++) {
        GIVES(INVALID_BACKEND_ID, qcperf_connect_backend(unknown[at], NULL));
        all_refuse(unknown[at], QC_PERF_RETURN_CODE_INVALID_ARGUMENTS);
    }
#ifdef _WIN32
    GIVES(INVALID_BACKEND_ID, qcperf_connect_backend(QC_PERF_BACKEND_LINUX_THERMAL, NULL));
#else
    GIVES(INVALID_BACKEND_ID, qcperf_connect_backend(QC_PERF_BACKEND_WOS_CPU, NULL));
#endif
    GIVES(INVALID_ARGUMENTS, qcperf_get_capabilities_info(DUMMY, NULL));
    GIVES(INVALID_ARGUMENTS, qcperf_set_data_callback(DUMMY, NULL));
    GIVES(INVALID_ARGUMENTS, qcperf_start(DUMMY, NULL));
    GIVES(INVALID_ARGUMENTS, qcperf_stop(DUMMY, NULL));
    all_refuse(DUMMY, QC_PERF_RETURN_CODE_BACKEND_NOT_CONNECTED);
}

static void in_order(void) {
    GIVES(SUCCESS, qcperf_connect_backend(DUMMY, NULL));
    GIVES(BACKEND_ALREADY_CONNECTED, qcperf_connect_backend(DUMMY, NULL));
    GIVES(SUCCESS, qcperf_stop(DUMMY, &request));
    GIVES(CAPABILITY_NOT_FOUND, qcperf_start(DUMMY, &(struct QcPerfRequest){2, 0, 0}));
    GIVES(INVALID_ARGUMENTS, qcperf_start(DUMMY, &(struct QcPerfRequest){0, 150, 50}));
    GIVES(INVALID_ARGUMENTS, qcperf_start(DUMMY, &(struct QcPerfRequest){0, 100, 2}));
    GIVES(FAILED, qcperf_start(DUMMY, &request));
    GIVES(SUCCESS, qcperf_set_data_callback(DUMMY, check_dummy));
    GIVES(CALLBACK_ALREADY_SET, qcperf_set_data_callback(DUMMY, ignore));

    for (uint8_t capability = 0; capability < 2; capability++) {
        width = 5 + 5 * capability, batches = 0;
        memset(counts, 0, sizeof counts);
        struct QcPerfRequest *passing = malloc(sizeof *passing);
        *passing = (struct QcPerfRequest){capability, 100, 50};
        GIVES(SUCCESS, qcperf_start(DUMMY, passing));
        free(passing);
        GIVES(ALREADY_INITIALIZED, qcperf_start(DUMMY, &request));
        wait_for(&batches, 2);
        GIVES(SUCCESS, qcperf_stop(DUMMY, &request));
    }
#if defined(__x86_64__) && !defined(_WIN32)
    CHECK(llabs((long long)(last_time / 1000000000) - time(NULL)) < 3600);
#endif
    GIVES(SUCCESS, qcperf_disconnect_backend(DUMMY));
}

static void run(QcPerfMessageCallback on_message, QcPerfDataCallback on_data, uint16_t sampling_rate) {
    batches = 0;
    GIVES(SUCCESS, qcperf_connect_backend(DUMMY, on_message));
    GIVES(SUCCESS, qcperf_set_data_callback(DUMMY, on_data));
    GIVES(SUCCESS, qcperf_start(DUMMY, &(struct QcPerfRequest){0, 100, sampling_rate}));
}

static enum QcPerfReturnCode stop_itself(struct QcPerfData *data) {
    struct QcPerfBackendInfo own;
    GIVES(SUCCESS, qcperf_get_capabilities_info(data->backend_id, &own));
    GIVES(SUCCESS, qcperf_stop(data->backend_id, &request));
    set(&batches, batches + 1);
    return 0;
}

static enum QcPerfReturnCode disconnect_itself(struct QcPerfData *data) {
    struct QcPerfBackendInfo own;
    GIVES(SUCCESS, qcperf_get_capabilities_info(data->backend_id, &own));
    GIVES(SUCCESS, qcperf_disconnect_backend(data->backend_id));
    /* The lists last until this returns. */
    CHECK(own.capabilities_list[0].metric_ids_list[1].metric_id == 1);
    set(&batches, batches + 1);
    return 0;
}

static void out_of_order(void) {
    for (int round = 0; round < 20; round++) {
        run(NULL, ignore, 1);
        if (round % 2) GIVES(SUCCESS, qcperf_stop(DUMMY, &request));
        GIVES(SUCCESS, qcperf_disconnect_backend(DUMMY));
    }
    run(NULL, stop_itself, 1);
    wait_for(&batches, 1);
    GIVES(SUCCESS, qcperf_disconnect_backend(DUMMY));
    CHECK(batches == 1);
    run(NULL, disconnect_itself, 1);
    wait_for(&batches, 1);
}

static enum QcPerfReturnCode dawdle(struct QcPerfData *data) {
    /* Longer each time, so that it falls behind on any machine. */
    static long pause_ms;
    if (!drops && pause_ms < 999) pause_ms++;
    if (!drops) nanosleep(&(struct timespec){.tv_nsec = pause_ms * 1000000}, NULL);
    return ignore(data);
}

static enum QcPerfReturnCode count_drops(struct QcPerfMessage *message) {
    if (!strstr(message->message, "samples were dropped")) return 0;
    CHECK(message->message_level == QC_PERF_MESSAGE_LEVEL_WARNING);
    CHECK(message->backend_id == QC_PERF_BACKEND_DRAWSCOPE_CPU);
    set(&drops, atoi(message->message));
    return 0;
}

static void slow_consumer(void) {
    enum QcPerfBackendId cpu = QC_PERF_BACKEND_DRAWSCOPE_CPU;
    GIVES(SUCCESS, qcperf_connect_backend(cpu, count_drops));
    GIVES(SUCCESS, qcperf_set_data_callback(cpu, dawdle));
    GIVES(SUCCESS, qcperf_start(cpu, &(struct QcPerfRequest){0, 1, 1}));
    wait_for(&drops, 1);
}

int main(void) {
    before_init();
    for (int round = 0; round < 2; round++) {
        GIVES(SUCCESS, qcperf_init());
        before_connect();
        in_order();
        out_of_order();
        if (round == 1) slow_consumer();
        /* It is still running. */
        run(NULL, ignore, 1);
        GIVES(SUCCESS, qcperf_deinit());
        GIVES(NOT_INITIALIZED, qcperf_deinit());
    }
    return 0;
}
