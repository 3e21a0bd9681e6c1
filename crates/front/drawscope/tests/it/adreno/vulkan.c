// A Vulkan layer that makes the driver beneath it pass for an Adreno 740, for one thread.
//
// "draws" or "buffers" offers VK_KHR_performance_query with that scope, in two passes. With
// "other" the GPU is another vendor's, and with "locked" the profiling lock is refused. "elapsed"
// offers VK_QCOM_elapsed_timer_query, and makes every unit of work take 1,000 ticks.
// "unlabelled" hides the functions of VK_EXT_debug_utils.
#include <vulkan/vk_layer.h>

#include "stand_in.h"

#define TIME_ELAPSED 1000173000
#define TICKS_FOR_WORK 1000
#define COUNT(array) (sizeof(array) / sizeof(*(array)))

static const struct { const char *group, *name; uint32_t group_id, id; } COUNTERS[] = {
    {"VSC", "PERF_VSC_BUSY_CYCLES", 0x17, 0}, {"BV_PC", "PERF_PC_VS_INVOCATIONS", 0x2D, 25},
    {"SP", "PERF_SP_PIXELS", 0x0A, 101},      {"PC", "PERF_PC_VS_INVOCATIONS", 0x02, 25},
    {"CP", "PERF_CP_ALWAYS_COUNT", 0x00, 0},
};

typedef struct {
    VkQueryPool handle;
    VkQueryType type;
    uint32_t counters[COUNT(COUNTERS)], counter_count;
    struct { uint64_t work[2]; uint32_t passes; } *places;
} Pool;

typedef struct { Pool *pool; uint32_t place; uint64_t work; } Query;

typedef struct {
    VkCommandBuffer handle;
    uint64_t work, work_at_query, work_at_pass;
    bool has_barrier, is_in_pass;
    Query *queries;
    uint32_t query_count;
} Buffer;

static Pool pools[256];
static Buffer buffers[4096];
static bool is_enabled, is_locked;
static VkInstance instance;
static VkDevice device;
static PFN_vkGetInstanceProcAddr next_of_instance;
static PFN_vkGetDeviceProcAddr next_of_device;
static PFN_vkGetPhysicalDeviceProperties next_properties;
static PFN_vkEnumerateDeviceExtensionProperties next_extensions;
#define INSTANCE(name) ((PFN_vk##name)next_of_instance(instance, "vk" #name))
#define NEXT(name) ((PFN_vk##name)next_of_device(device, "vk" #name))

static Buffer *buffer_of(VkCommandBuffer handle) {
    Buffer *it = buffers;
    while (it->handle && it->handle != handle) REQUIRE(++it < buffers + COUNT(buffers));
    it->handle = handle;
    return it;
}

// Null for a pool that the driver serves.
static Pool *pool_of(VkQueryPool handle) {
    for (Pool *it = pools; it < pools + COUNT(pools); it++)
        if (it->handle == handle) return it;
    return NULL;
}

static const char *added_extension(void) {
    if (is_set("elapsed")) return "VK_QCOM_elapsed_timer_query";
    return is_set("draws") || is_set("buffers") ? "VK_KHR_performance_query" : "VK_STAND_IN_none";
}

static VkResult CreateInstance(const VkInstanceCreateInfo *info, const void *allocator, VkInstance *out) {
    VkLayerInstanceCreateInfo *link = (void *)info->pNext;
    while (link->sType != VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO || link->function) link = (void *)link->pNext;
    next_of_instance = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    VkResult result = ((PFN_vkCreateInstance)next_of_instance(NULL, "vkCreateInstance"))(info, allocator, out);
    instance = *out;
    // Asked later, the loader would answer with the top of the chain.
    next_properties = INSTANCE(GetPhysicalDeviceProperties);
    next_extensions = INSTANCE(EnumerateDeviceExtensionProperties);
    return result;
}

static VkResult CreateDevice(VkPhysicalDevice gpu, const VkDeviceCreateInfo *info, const void *allocator, VkDevice *out) {
    VkLayerDeviceCreateInfo *link = (void *)info->pNext;
    while (link->sType != VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO || link->function) link = (void *)link->pNext;
    next_of_device = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    VkDeviceCreateInfo own = *info;
    uint32_t count = own.enabledExtensionCount;
    if (count && !strcmp(own.ppEnabledExtensionNames[count - 1], added_extension())) {
        // Both extensions' features have this shape.
        const VkPhysicalDevicePerformanceQueryFeaturesKHR *features = own.pNext;
        REQUIRE(features->sType == (is_set("elapsed") ? TIME_ELAPSED : 1000116000));
        is_enabled = features->performanceCounterQueryPools;
        own.pNext = features->pNext;
        own.enabledExtensionCount--;
    }
    VkResult result = INSTANCE(CreateDevice)(gpu, &own, allocator, out);
    device = *out;
    return result;
}

static void GetPhysicalDeviceProperties(VkPhysicalDevice gpu, VkPhysicalDeviceProperties *out) {
    next_properties(gpu, out);
    if (is_set("other")) return;
    out->vendorID = 0x5143;
    out->deviceID = ADRENO_740 + is_set("revised");
    if (is_set("named")) strcpy(out->deviceName, "Adreno (TM) 740");
}

static VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice gpu, const char *layer, uint32_t *count, VkExtensionProperties *out) {
    VkResult result = next_extensions(gpu, layer, count, out);
    if (out) strcpy(out[*count].extensionName, added_extension());
    ++*count;
    return result;
}

static VkResult EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR(
    VkPhysicalDevice gpu, uint32_t family, uint32_t *count, VkPerformanceCounterKHR *out, VkPerformanceCounterDescriptionKHR *words) {
    *count = COUNT(COUNTERS);
    for (uint32_t at = 0; at < *count; at++) {
        if (out) {
            out[at].scope = is_set("draws") ? VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR : VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_BUFFER_KHR;
            out[at].unit = VK_PERFORMANCE_COUNTER_UNIT_CYCLES_KHR;
            // Each is of another type, from 64-bit integers to doubles.
            out[at].storage = at + 1;
        }
        if (words) {
            strcpy(words[at].name, COUNTERS[at].name);
            strcpy(words[at].category, COUNTERS[at].group);
        }
    }
    return VK_SUCCESS;
}

static void GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR(VkPhysicalDevice gpu, const void *info, uint32_t *out) {
    *out = 2;
}

static VkResult AcquireProfilingLockKHR(VkDevice device, const void *info) {
    REQUIRE(is_enabled && !is_locked);
    is_locked = !is_set("locked");
    return is_locked ? VK_SUCCESS : VK_TIMEOUT;
}

static void ReleaseProfilingLockKHR(VkDevice device) {
    REQUIRE(is_locked);
    is_locked = false;
}

static VkResult CreateQueryPool(VkDevice device, const VkQueryPoolCreateInfo *info, const void *allocator, VkQueryPool *out) {
    bool is_timed = is_set("elapsed") && (info->queryType == VK_QUERY_TYPE_TIMESTAMP || info->queryType == TIME_ELAPSED);
    if (!is_timed && info->queryType != VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR)
        return NEXT(CreateQueryPool)(device, info, allocator, out);
    REQUIRE(is_enabled);
    // The driver's pool lends its handle, and is only ever reset.
    VkQueryPoolCreateInfo plain = {info->sType, .queryType = VK_QUERY_TYPE_OCCLUSION, .queryCount = info->queryCount};
    VkResult result = NEXT(CreateQueryPool)(device, &plain, allocator, out);
    Pool *pool = pool_of(VK_NULL_HANDLE);
    *pool = (Pool){*out, info->queryType, .places = calloc(info->queryCount, sizeof *pool->places)};
    if (!is_timed) {
        const VkQueryPoolPerformanceCreateInfoKHR *chosen = info->pNext;
        pool->counter_count = chosen->counterIndexCount;
        memcpy(pool->counters, chosen->pCounterIndices, pool->counter_count * sizeof(uint32_t));
    }
    return result;
}

static void DestroyQueryPool(VkDevice device, VkQueryPool handle, const void *allocator) {
    Pool *pool = pool_of(handle);
    if (pool) free(pool->places), *pool = (Pool){0};
    NEXT(DestroyQueryPool)(device, handle, allocator);
}

static VkResult BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info) {
    Buffer *it = buffer_of(handle);
    free(it->queries);
    *it = (Buffer){handle};
    return NEXT(BeginCommandBuffer)(handle, info);
}

static void CmdPipelineBarrier(VkCommandBuffer handle, uint32_t from, uint32_t to, uint32_t flags, uint32_t a,
                               const void *memory, uint32_t b, const void *ranges, uint32_t c, const void *images) {
    buffer_of(handle)->has_barrier = true;
    NEXT(CmdPipelineBarrier)(handle, from, to, flags, a, memory, b, ranges, c, images);
}

static void CmdBeginRenderPass(VkCommandBuffer handle, const VkRenderPassBeginInfo *info, VkSubpassContents contents) {
    Buffer *it = buffer_of(handle);
    it->work_at_pass = it->work += WORK_OF_A_PASS;
    it->is_in_pass = true;
    NEXT(CmdBeginRenderPass)(handle, info, contents);
}

static void CmdEndRenderPass(VkCommandBuffer handle) {
    buffer_of(handle)->is_in_pass = false;
    NEXT(CmdEndRenderPass)(handle);
}

// Draws are only counted, which keeps the tests quick.
static void CmdDraw(VkCommandBuffer handle, uint32_t vertices, uint32_t instances) {
    buffer_of(handle)->work += (uint64_t)vertices * instances;
}

static void add_query(Buffer *it, Pool *pool, uint32_t place, uint64_t work) {
    it->queries = realloc(it->queries, (it->query_count + 1) * sizeof(Query));
    it->queries[it->query_count++] = (Query){pool, place, work};
}

static void CmdBeginQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t place, uint32_t flags) {
    if (!pool_of(pool)) return NEXT(CmdBeginQuery)(handle, pool, place, flags);
    Buffer *it = buffer_of(handle);
    REQUIRE(is_locked || is_set("elapsed"));
    REQUIRE(!is_set("buffers") || (!it->has_barrier && !it->work));
    it->work_at_query = it->work;
}

static void CmdEndQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t place) {
    if (!pool_of(pool)) return NEXT(CmdEndQuery)(handle, pool, place);
    Buffer *it = buffer_of(handle);
    add_query(it, pool_of(pool), place, it->work - it->work_at_query);
}

// As on an Adreno, timestamps inside a pass tell nothing.
static void CmdWriteTimestamp(VkCommandBuffer handle, uint32_t stage, VkQueryPool pool, uint32_t place) {
    if (!pool_of(pool)) return NEXT(CmdWriteTimestamp)(handle, stage, pool, place);
    Buffer *it = buffer_of(handle);
    add_query(it, pool_of(pool), place, it->is_in_pass ? it->work_at_pass : it->work);
}

static VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence) {
    for (const VkSubmitInfo *batch = batches; batch < batches + count; batch++) {
        const VkPerformanceQuerySubmitInfoKHR *named = batch->pNext;
        bool is_named = named && named->sType == VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR;
        uint32_t pass = is_named ? named->counterPassIndex : 0;
        for (uint32_t at = 0; at < batch->commandBufferCount; at++) {
            Buffer *it = buffer_of(batch->pCommandBuffers[at]);
            for (Query *query = it->queries; query < it->queries + it->query_count; query++) {
                bool is_stamp = query->pool->type == VK_QUERY_TYPE_TIMESTAMP;
                query->pool->places[query->place].work[pass] = query->work + (is_stamp ? work_done : 0);
                query->pool->places[query->place].passes |= 1 << pass;
            }
            work_done += it->work;
        }
    }
    return NEXT(QueueSubmit)(queue, count, batches, fence);
}

static VkResult GetQueryPoolResults(VkDevice device, VkQueryPool handle, uint32_t first, uint32_t count, size_t size,
                                    char *out, VkDeviceSize stride, VkQueryResultFlags flags) {
    Pool *pool = pool_of(handle);
    if (!pool) return NEXT(GetQueryPoolResults)(device, handle, first, count, size, out, stride, flags);
    for (uint32_t place = first; place < first + count; place++, out += stride) {
        if (!pool->counter_count) {
            ((uint64_t *)out)[0] = pool->places[place].work[0] * TICKS_FOR_WORK;
            ((uint64_t *)out)[1] = pool->places[place].passes;
            continue;
        }
        REQUIRE(!flags && stride >= 8 * pool->counter_count);
        if (pool->places[place].passes != 3) return VK_NOT_READY;
        for (uint32_t at = 0; at < pool->counter_count; at++) {
            uint32_t which = pool->counters[at];
            uint64_t value = counted(pool->places[place].work[at % 2], COUNTERS[which].group_id, COUNTERS[which].id);
            VkPerformanceCounterResultKHR *result = (VkPerformanceCounterResultKHR *)out + at;
            result->uint64 = UINT64_MAX;
            switch (which + 1) {
            case VK_PERFORMANCE_COUNTER_STORAGE_UINT32_KHR: result->uint32 = value; break;
            case VK_PERFORMANCE_COUNTER_STORAGE_FLOAT32_KHR: result->float32 = value; break;
            case VK_PERFORMANCE_COUNTER_STORAGE_FLOAT64_KHR: result->float64 = value; break;
            default: result->uint64 = value;
            }
        }
    }
    return VK_SUCCESS;
}

#define OFFER(function) if (!strcmp(name, "vk" #function)) return (PFN_vkVoidFunction)function

PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char *name) {
    if (is_set("unlabelled") && strstr(name, "DebugUtils")) return NULL;
    if (!strcmp(name, "vkCmdDrawIndexed")) return (PFN_vkVoidFunction)CmdDraw;
    OFFER(GetDeviceProcAddr); OFFER(AcquireProfilingLockKHR); OFFER(ReleaseProfilingLockKHR);
    OFFER(CreateQueryPool); OFFER(DestroyQueryPool); OFFER(GetQueryPoolResults); OFFER(QueueSubmit);
    OFFER(BeginCommandBuffer); OFFER(CmdPipelineBarrier); OFFER(CmdBeginRenderPass); OFFER(CmdEndRenderPass);
    OFFER(CmdDraw); OFFER(CmdBeginQuery); OFFER(CmdEndQuery); OFFER(CmdWriteTimestamp);
    return next_of_device(device, name);
}

PFN_vkVoidFunction GetInstanceProcAddr(VkInstance instance, const char *name) {
    if (is_set("unlabelled") && strstr(name, "DebugUtils")) return NULL;
    OFFER(GetInstanceProcAddr); OFFER(GetDeviceProcAddr); OFFER(CreateInstance); OFFER(CreateDevice);
    OFFER(GetPhysicalDeviceProperties); OFFER(EnumerateDeviceExtensionProperties);
    OFFER(EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR);
    OFFER(GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR);
    return instance ? next_of_instance(instance, name) : NULL;
}
