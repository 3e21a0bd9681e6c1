/* `show ID` prints what a backend offers, and the first sample of its first capability. */
#include "check.h"

static int samples;

static enum QcPerfReturnCode on_message(struct QcPerfMessage *message) {
    CHECK(message->message_length == strlen(message->message));
    if (message->message_level >= QC_PERF_MESSAGE_LEVEL_WARNING && !samples)
        printf("backend %d, level %d: %s\n", message->backend_id, message->message_level, message->message);
    return 0;
}

static enum QcPerfReturnCode on_data(struct QcPerfData *data) {
    for (uint32_t at = 0; !samples && at < data->metric_response_len; at++) {
        struct QcPerfMetricResponse *record = &data->metric_response[at];
        struct QcPerfGenericType *value = &record->metric_value;
        if (record->timestamp != data->metric_response[0].timestamp) break;
        if (value->data_type == QC_PERF_DATA_TYPE_DOUBLE) printf("%d = %g\n", record->metric_id, value->double_value);
        if (value->data_type == QC_PERF_DATA_TYPE_BOOL) printf("%d = %s\n", record->metric_id, value->bool_value ? "true" : "false");
        if (value->data_type == QC_PERF_DATA_TYPE_UINT64) printf("%d = %luu\n", record->metric_id, (unsigned long)value->uint64_value);
    }
    set(&samples, 1);
    return 0;
}

static void print_rates(const char *name, const uint16_t *rates, int count) {
    printf("%s", name);
    for (int at = 0; at < count; at++) printf(" %d", rates[at]);
    printf("\n");
}

static void print_capability(struct QcPerfCapabilityInfo *capability) {
    CHECK(capability->capability_name_len == strlen(capability->capability_name));
    printf("capability %d %s\n", capability->capability_id, capability->capability_name);
    print_rates("sampling", capability->sampling_rate, capability->sampling_rate_len);
    print_rates("streaming", capability->streaming_rate, capability->streaming_rate_len);
    for (int at = 0; at < capability->metric_ids_list_len; at++) {
        struct QcPerfMetricInfo *metric = &capability->metric_ids_list[at];
        CHECK(metric->metric_name_len == strlen(metric->metric_name));
        CHECK(metric->metric_unit_len == strlen(metric->metric_unit));
        CHECK(metric->metric_description_len == strlen(metric->metric_description));
        printf("%d %s [%s]\n", metric->metric_id, metric->metric_name, metric->metric_unit);
    }
}

int main(int count, char **arguments) {
    CHECK(count == 2);
    enum QcPerfBackendId id = atoi(arguments[1]);
    struct QcPerfBackendInfo info;
    GIVES(SUCCESS, qcperf_init());
    enum QcPerfReturnCode connected = qcperf_connect_backend(id, on_message);
    if (connected) {
        printf("connect gave %d\n", connected);
        GIVES(BACKEND_NOT_CONNECTED, qcperf_get_capabilities_info(id, &info));
        return qcperf_deinit();
    }
    GIVES(SUCCESS, qcperf_get_capabilities_info(id, &info));
    CHECK(info.backend_id == id);
    for (int at = 0; at < info.capabilities_list_length; at++) print_capability(&info.capabilities_list[at]);

    struct QcPerfRequest request = {0, 200, 100};
    if (id != QC_PERF_BACKEND_WOS_CPU && id != QC_PERF_BACKEND_POWER && id != QC_PERF_BACKEND_THERMAL) {
        GIVES(CAPABILITY_NOT_FOUND, qcperf_start(id, &(struct QcPerfRequest){99, 0, 0}));
        GIVES(INVALID_ARGUMENTS, qcperf_start(id, &(struct QcPerfRequest){0, 200, 0}));
        GIVES(FAILED, qcperf_start(id, &request));
    }
    GIVES(SUCCESS, qcperf_set_data_callback(id, on_data));
    GIVES(SUCCESS, qcperf_start(id, &request));
    GIVES(ALREADY_INITIALIZED, qcperf_start(id, &request));
    wait_for(&samples, 1);
    GIVES(SUCCESS, qcperf_stop(id, &request));
    GIVES(SUCCESS, qcperf_disconnect_backend(id));
    return qcperf_deinit();
}
