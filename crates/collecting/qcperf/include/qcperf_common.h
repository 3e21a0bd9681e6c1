/* The types of the interface. Text ends in NUL, and its length leaves the NUL out. */
#ifndef QCPERF_COMMON_H
#define QCPERF_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "qcperf_backend_enum.h"

#define MAX_METRICS_PER_BACKEND 256
#define ERROR_STRING_MAX_LEN 256
#define METRIC_NAME_MAX_LEN 64
#define MAX_SAMPLING_STREAMING_RATES_LEN 32
#define RETURN_CODE_INFO_STRING_MAX_LEN 256
#define CAPABILITY_NAME_MAX_LEN 64
#define MAX_METRIC_DESCRIPTION_LEN 256
#define MAX_METRIC_UNIT_LEN 16

enum QcPerfReturnCode {
    QC_PERF_RETURN_CODE_SUCCESS = 0,
    QC_PERF_RETURN_CODE_FAILED = 1,
    QC_PERF_RETURN_CODE_NOT_SUPPORTED = 2,
    QC_PERF_RETURN_CODE_ALREADY_INITIALIZED = 3,
    QC_PERF_RETURN_CODE_INVALID_HANDLE = 4,
    QC_PERF_RETURN_CODE_INVALID_ARGUMENTS = 5,
    QC_PERF_RETURN_CODE_NOT_INITIALIZED = 6,
    QC_PERF_RETURN_CODE_CAPABILITY_NOT_FOUND = 7,
    QC_PERF_RETURN_CODE_INVALID_BUFFER_SIZE = 8,
    QC_PERF_RETURN_CODE_NULL_POINTER = 9,
    QC_PERF_RETURN_CODE_CALLOC_FAILED = 10,
    QC_PERF_RETURN_CODE_BACKEND_ALREADY_CONNECTED = 11,
    QC_PERF_RETURN_CODE_INVALID_BACKEND_ID = 12,
    QC_PERF_RETURN_CODE_BACKEND_NOT_CONNECTED = 13,
    QC_PERF_RETURN_CODE_CALLBACK_ALREADY_SET = 14,
    QC_PERF_RETURN_CODE_NATIVE_LIBRARY_FAILED = 15
};

enum QcPerfMessageLevel {
    QC_PERF_MESSAGE_LEVEL_DEBUG = 0,
    QC_PERF_MESSAGE_LEVEL_INFO = 1,
    QC_PERF_MESSAGE_LEVEL_WARNING = 2,
    QC_PERF_MESSAGE_LEVEL_ERROR = 3
};

enum QcPerfDataType {
    QC_PERF_DATA_TYPE_BOOL = 0,
    QC_PERF_DATA_TYPE_UINT64 = 1,
    QC_PERF_DATA_TYPE_INT64 = 2,
    QC_PERF_DATA_TYPE_DOUBLE = 3,
    QC_PERF_DATA_TYPE_STRING = 4
};

/* Both rates are periods in milliseconds, from the capability's lists. */
struct QcPerfRequest {
    uint8_t capability_id;
    uint16_t streaming_rate;
    uint16_t sampling_rate;
};

struct QcPerfReturnCodeInfo {
    enum QcPerfReturnCode return_code;
    uint8_t info_str[RETURN_CODE_INFO_STRING_MAX_LEN];
    size_t info_str_len;
};

/* Only the field that data_type names has a meaning. */
struct QcPerfGenericType {
    enum QcPerfDataType data_type;
    bool bool_value;
    uint64_t uint64_value;
    int64_t int64_value;
    double double_value;
    char *string_value;
    size_t string_value_len;
};

struct QcPerfMessage {
    uint8_t backend_id;
    uint8_t capability_id;
    const char *message;
    size_t message_length;
    enum QcPerfMessageLevel message_level;
};

/* The records of one sample share a timestamp, in nanoseconds. */
struct QcPerfMetricResponse {
    uint64_t timestamp;
    uint16_t metric_id;
    struct QcPerfGenericType metric_value;
};

/* One batch. A metric that could not be read has no record in that sample. */
struct QcPerfData {
    uint8_t backend_id;
    uint8_t capabilityId;
    struct QcPerfMetricResponse *metric_response;
    uint32_t metric_response_len;
};

struct QcPerfMetricInfo {
    uint16_t metric_id;
    char metric_name[METRIC_NAME_MAX_LEN];
    size_t metric_name_len;
    char metric_description[MAX_METRIC_DESCRIPTION_LEN];
    size_t metric_description_len;
    char metric_unit[MAX_METRIC_UNIT_LEN];
    size_t metric_unit_len;
};

/* A list of just two rates is a range, with both ends in it. */
struct QcPerfCapabilityInfo {
    uint8_t capability_id;
    char capability_name[CAPABILITY_NAME_MAX_LEN];
    size_t capability_name_len;
    struct QcPerfMetricInfo *metric_ids_list;
    uint8_t metric_ids_list_len;
    uint16_t streaming_rate[MAX_SAMPLING_STREAMING_RATES_LEN];
    uint8_t streaming_rate_len;
    uint16_t sampling_rate[MAX_SAMPLING_STREAMING_RATES_LEN];
    uint8_t sampling_rate_len;
};

struct QcPerfBackendInfo {
    uint8_t backend_id;
    struct QcPerfCapabilityInfo *capabilities_list;
    uint8_t capabilities_list_length;
};

/* What a callback is given lasts until it returns. What it returns is ignored. */
typedef enum QcPerfReturnCode (*QcPerfMessageCallback)(struct QcPerfMessage *message);
typedef enum QcPerfReturnCode (*QcPerfDataCallback)(struct QcPerfData *data);

#endif
