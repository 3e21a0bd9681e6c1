/*
 * drawscope's telemetry, with the interface of libqcperf.
 *
 * The order of use is: init, connect, get capabilities, set data callback, start, stop, disconnect,
 * deinit. Any function may be called from any thread, and from a callback.
 *
 * A function that takes a connected backend first tests for NOT_INITIALIZED, then for
 * INVALID_ARGUMENTS (an unknown id, or a null pointer), then for BACKEND_NOT_CONNECTED.
 */
#ifndef QCPERF_H
#define QCPERF_H

#include "qcperf_common.h"
#include "version_info.h"

#ifdef __cplusplus
#define QCPERF_EXTERN_C extern "C"
#else
#define QCPERF_EXTERN_C
#endif

#if defined(_WIN32) && defined(QCPERF_SHARED_LIBRARY)
#define QCPERF_EXPORT __declspec(dllexport)
#elif defined(_WIN32) && !defined(QCPERF_STATIC_LIBRARY)
#define QCPERF_EXPORT __declspec(dllimport)
#else
#define QCPERF_EXPORT
#endif

/* Fails with ALREADY_INITIALIZED or CALLOC_FAILED. */
QCPERF_EXTERN_C QCPERF_EXPORT enum QcPerfReturnCode qcperf_init(void);

/* Needs no init. Fails with NULL_POINTER. */
QCPERF_EXTERN_C QCPERF_EXPORT enum QcPerfReturnCode qcperf_version(struct QcPerfVersionInfo *version);

/*
 * Probes the hardware. Fails with NOT_INITIALIZED, INVALID_BACKEND_ID (unknown, or not in this
 * build), BACKEND_ALREADY_CONNECTED or FAILED. The callback may be null; it is told why a backend
 * or a metric is not available, and when samples were dropped.
 */
QCPERF_EXTERN_C QCPERF_EXPORT enum QcPerfReturnCode qcperf_connect_backend(
    enum QcPerfBackendId backend_id, QcPerfMessageCallback message_callback);

/* The lists belong to the library, and last until the backend is disconnected. */
QCPERF_EXTERN_C QCPERF_EXPORT enum QcPerfReturnCode qcperf_get_capabilities_info(
    enum QcPerfBackendId backend_id, struct QcPerfBackendInfo *backend_info);

/* A second call fails with CALLBACK_ALREADY_SET, except for POWER and WOS_CPU. */
QCPERF_EXTERN_C QCPERF_EXPORT enum QcPerfReturnCode qcperf_set_data_callback(
    enum QcPerfBackendId backend_id, QcPerfDataCallback data_callback);

/*
 * Copies the request, and samples in the background. Fails with CAPABILITY_NOT_FOUND,
 * INVALID_ARGUMENTS (a rate), FAILED (no data callback) or ALREADY_INITIALIZED (it is running).
 */
QCPERF_EXTERN_C QCPERF_EXPORT enum QcPerfReturnCode qcperf_start(
    enum QcPerfBackendId backend_id, struct QcPerfRequest *request);

/*
 * Delivers what has been sampled, and returns after the last callback; from a callback, it returns
 * at once and nothing more is delivered. The request must not be null, but is not read.
 */
QCPERF_EXTERN_C QCPERF_EXPORT enum QcPerfReturnCode qcperf_stop(
    enum QcPerfBackendId backend_id, struct QcPerfRequest *request);

/* Stops the backend if it is running, and forgets its callbacks. */
QCPERF_EXTERN_C QCPERF_EXPORT enum QcPerfReturnCode qcperf_disconnect_backend(
    enum QcPerfBackendId backend_id);

/* Disconnects every backend. Fails with NOT_INITIALIZED. */
QCPERF_EXTERN_C QCPERF_EXPORT enum QcPerfReturnCode qcperf_deinit(void);

/* Needs no init, and takes any code. Fails with INVALID_ARGUMENTS. */
QCPERF_EXTERN_C QCPERF_EXPORT enum QcPerfReturnCode qcperf_get_error_info(
    enum QcPerfReturnCode return_code, struct QcPerfReturnCodeInfo *return_code_info);

#endif
