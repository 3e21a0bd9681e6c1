#ifndef QCPERF_BACKEND_ENUM_H
#define QCPERF_BACKEND_ENUM_H

/* Every id exists on every system. One that is for another system cannot be connected. */
enum QcPerfBackendId {
    QC_PERF_BACKEND_DUMMY = 0,
    QC_PERF_BACKEND_QCOM_LINUX_CPU = 1,
    QC_PERF_BACKEND_DSP_NPU = 2,
    QC_PERF_BACKEND_POWER = 3,   /* Windows */
    QC_PERF_BACKEND_THERMAL = 4, /* Windows */
    QC_PERF_BACKEND_WOS_CPU = 5,
    QC_PERF_BACKEND_LINUX_THERMAL = 6,
    QC_PERF_BACKEND_QCOM_LINUX_GPU = 7,
    QC_PERF_BACKEND_MAX = 8,

    /*
     * drawscope's own, which libqcperf lacks. Each offers all that `drawscope monitor --list` shows
     * for it, with the keys as metric names, at any rates from 1 ms up.
     */
    QC_PERF_BACKEND_DRAWSCOPE_CPU = 64,
    QC_PERF_BACKEND_DRAWSCOPE_GPU = 65,
    QC_PERF_BACKEND_DRAWSCOPE_THERMAL = 66,
    QC_PERF_BACKEND_DRAWSCOPE_POWER = 67,
    QC_PERF_BACKEND_DRAWSCOPE_NVIDIA = 68,
    QC_PERF_BACKEND_DRAWSCOPE_ADSP = 69
};

#endif
