/* Stands in for an older libnvidia-ml.so.1, with one hot GPU that has no power meter. */
#include <stdio.h>

static int device;

int nvmlInit_v2(void) { return fprintf(stderr, "init\n"), 0; }
int nvmlShutdown(void) { return fprintf(stderr, "shutdown\n"), 0; }
const char *nvmlErrorString(int status) { return status == 3 ? "Not Supported" : "Unknown Error"; }
int nvmlDeviceGetCount_v2(unsigned *count) { return *count = 1, 0; }
int nvmlDeviceGetHandleByIndex_v2(unsigned index, int **handle) { return *handle = &device, index; }
int nvmlDeviceGetName(int *gpu, char *name, unsigned length) { return snprintf(name, length, "Card"), *gpu; }
int nvmlDeviceGetUtilizationRates(int *gpu, unsigned *rates) { return rates[0] = 97, rates[1] = 5, *gpu; }
int nvmlDeviceGetClockInfo(int *gpu, int kind, unsigned *mhz) { return *mhz = 1000 + kind, *gpu; }
int nvmlDeviceGetTemperature(int *gpu, int sensor, unsigned *celsius) { return *celsius = 91 + sensor, *gpu; }
int nvmlDeviceGetPowerUsage(int *gpu, unsigned *milliwatts) { return *milliwatts = *gpu, 3; }
int nvmlDeviceGetCurrentClocksThrottleReasons(int *gpu, unsigned long long *all) { return *all = 0x21, *gpu; }
