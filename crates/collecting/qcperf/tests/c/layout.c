/* libqcperf's numbers and its layout on 64-bit targets. Compiling this is the test. */
#include <assert.h>

#include "qcperf.h"

#define IS(name, value) static_assert((name) == (value), #name)
#define SIZE(type, size) IS(sizeof(struct QcPerf##type), size)
#define AT(type, field, offset) IS(offsetof(struct QcPerf##type, field), offset)

IS(MAX_METRICS_PER_BACKEND, 256);
IS(ERROR_STRING_MAX_LEN, 256);
IS(METRIC_NAME_MAX_LEN, 64);
IS(MAX_SAMPLING_STREAMING_RATES_LEN, 32);
IS(RETURN_CODE_INFO_STRING_MAX_LEN, 256);
IS(CAPABILITY_NAME_MAX_LEN, 64);
IS(MAX_METRIC_DESCRIPTION_LEN, 256);
IS(MAX_METRIC_UNIT_LEN, 16);

IS(sizeof(enum QcPerfReturnCode), 4);
IS(QC_PERF_RETURN_CODE_SUCCESS, 0);
IS(QC_PERF_RETURN_CODE_FAILED, 1);
IS(QC_PERF_RETURN_CODE_NOT_SUPPORTED, 2);
IS(QC_PERF_RETURN_CODE_ALREADY_INITIALIZED, 3);
IS(QC_PERF_RETURN_CODE_INVALID_HANDLE, 4);
IS(QC_PERF_RETURN_CODE_INVALID_ARGUMENTS, 5);
IS(QC_PERF_RETURN_CODE_NOT_INITIALIZED, 6);
IS(QC_PERF_RETURN_CODE_CAPABILITY_NOT_FOUND, 7);
IS(QC_PERF_RETURN_CODE_INVALID_BUFFER_SIZE, 8);
IS(QC_PERF_RETURN_CODE_NULL_POINTER, 9);
IS(QC_PERF_RETURN_CODE_CALLOC_FAILED, 10);
IS(QC_PERF_RETURN_CODE_BACKEND_ALREADY_CONNECTED, 11);
IS(QC_PERF_RETURN_CODE_INVALID_BACKEND_ID, 12);
IS(QC_PERF_RETURN_CODE_BACKEND_NOT_CONNECTED, 13);
IS(QC_PERF_RETURN_CODE_CALLBACK_ALREADY_SET, 14);
IS(QC_PERF_RETURN_CODE_NATIVE_LIBRARY_FAILED, 15);

IS(sizeof(enum QcPerfBackendId), 4);
IS(QC_PERF_BACKEND_DUMMY, 0);
IS(QC_PERF_BACKEND_QCOM_LINUX_CPU, 1);
IS(QC_PERF_BACKEND_DSP_NPU, 2);
IS(QC_PERF_BACKEND_POWER, 3);
IS(QC_PERF_BACKEND_THERMAL, 4);
IS(QC_PERF_BACKEND_WOS_CPU, 5);
IS(QC_PERF_BACKEND_LINUX_THERMAL, 6);
IS(QC_PERF_BACKEND_QCOM_LINUX_GPU, 7);
IS(QC_PERF_BACKEND_MAX, 8);

IS(sizeof(enum QcPerfMessageLevel), 4);
IS(QC_PERF_MESSAGE_LEVEL_DEBUG, 0);
IS(QC_PERF_MESSAGE_LEVEL_INFO, 1);
IS(QC_PERF_MESSAGE_LEVEL_WARNING, 2);
IS(QC_PERF_MESSAGE_LEVEL_ERROR, 3);

IS(sizeof(enum QcPerfDataType), 4);
IS(QC_PERF_DATA_TYPE_BOOL, 0);
IS(QC_PERF_DATA_TYPE_UINT64, 1);
IS(QC_PERF_DATA_TYPE_INT64, 2);
IS(QC_PERF_DATA_TYPE_DOUBLE, 3);
IS(QC_PERF_DATA_TYPE_STRING, 4);

#if UINTPTR_MAX == UINT64_MAX
SIZE(VersionInfo, 4);
AT(VersionInfo, build, 0);
AT(VersionInfo, major, 1);
AT(VersionInfo, minor, 2);
AT(VersionInfo, patch, 3);

SIZE(Request, 6);
AT(Request, capability_id, 0);
AT(Request, streaming_rate, 2);
AT(Request, sampling_rate, 4);

SIZE(ReturnCodeInfo, 272);
AT(ReturnCodeInfo, return_code, 0);
AT(ReturnCodeInfo, info_str, 4);
AT(ReturnCodeInfo, info_str_len, 264);

SIZE(GenericType, 48);
AT(GenericType, data_type, 0);
AT(GenericType, bool_value, 4);
AT(GenericType, uint64_value, 8);
AT(GenericType, int64_value, 16);
AT(GenericType, double_value, 24);
AT(GenericType, string_value, 32);
AT(GenericType, string_value_len, 40);

SIZE(Message, 32);
AT(Message, backend_id, 0);
AT(Message, capability_id, 1);
AT(Message, message, 8);
AT(Message, message_length, 16);
AT(Message, message_level, 24);

SIZE(MetricResponse, 64);
AT(MetricResponse, timestamp, 0);
AT(MetricResponse, metric_id, 8);
AT(MetricResponse, metric_value, 16);

SIZE(Data, 24);
AT(Data, backend_id, 0);
AT(Data, capabilityId, 1);
AT(Data, metric_response, 8);
AT(Data, metric_response_len, 16);

SIZE(MetricInfo, 368);
AT(MetricInfo, metric_id, 0);
AT(MetricInfo, metric_name, 2);
AT(MetricInfo, metric_name_len, 72);
AT(MetricInfo, metric_description, 80);
AT(MetricInfo, metric_description_len, 336);
AT(MetricInfo, metric_unit, 344);
AT(MetricInfo, metric_unit_len, 360);

SIZE(CapabilityInfo, 224);
AT(CapabilityInfo, capability_id, 0);
AT(CapabilityInfo, capability_name, 1);
AT(CapabilityInfo, capability_name_len, 72);
AT(CapabilityInfo, metric_ids_list, 80);
AT(CapabilityInfo, metric_ids_list_len, 88);
AT(CapabilityInfo, streaming_rate, 90);
AT(CapabilityInfo, streaming_rate_len, 154);
AT(CapabilityInfo, sampling_rate, 156);
AT(CapabilityInfo, sampling_rate_len, 220);

SIZE(BackendInfo, 24);
AT(BackendInfo, backend_id, 0);
AT(BackendInfo, capabilities_list, 8);
AT(BackendInfo, capabilities_list_length, 16);
#endif

int main(void) {
    struct QcPerfVersionInfo version;
    return qcperf_version(&version);
}
