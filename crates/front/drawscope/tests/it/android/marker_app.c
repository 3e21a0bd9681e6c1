// Ends seven frames as an XR runtime does, if VK_EXT_debug_marker is among the device's extensions.
#define VK_NO_PROTOTYPES
#include <assert.h>
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#define INSTANCE(name) ((PFN_vk##name)find(instance, "vk" #name))
#define DEVICE(name) ((PFN_vk##name)INSTANCE(GetDeviceProcAddr)(device, "vk" #name))

int main(void) {
    PFN_vkGetInstanceProcAddr find = dlsym(dlopen("libvulkan.so.1", RTLD_NOW), "vkGetInstanceProcAddr");
    const char *report = "VK_EXT_debug_report", *marker = "VK_EXT_debug_marker";
    VkInstance instance = NULL;
    VkInstanceCreateInfo instance_info = {
        VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .enabledExtensionCount = 1, .ppEnabledExtensionNames = &report};
    assert(!INSTANCE(CreateInstance)(&instance_info, NULL, &instance));
    VkPhysicalDevice gpu;
    INSTANCE(EnumeratePhysicalDevices)(instance, &(uint32_t){1}, &gpu);

    static VkExtensionProperties offered[1024];
    uint32_t count = 1024, found = 0;
    assert(!INSTANCE(EnumerateDeviceExtensionProperties)(gpu, NULL, &count, offered));
    while (count--) found += !strcmp(offered[count].extensionName, marker);
    assert(found == 1);

    VkDeviceQueueCreateInfo queue_info = {
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device_info = {
        VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue_info,
        .enabledExtensionCount = 1, .ppEnabledExtensionNames = &marker};
    VkDevice device;
    assert(!INSTANCE(CreateDevice)(gpu, &device_info, NULL, &device));
    VkQueue queue;
    DEVICE(GetDeviceQueue)(device, 0, 0, &queue);
    VkCommandPool pool;
    DEVICE(CreateCommandPool)(device, &(VkCommandPoolCreateInfo){VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO}, NULL, &pool);
    VkCommandBufferAllocateInfo buffer_info = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1};
    VkCommandBuffer buffer;
    DEVICE(AllocateCommandBuffers)(device, &buffer_info, &buffer);

    DEVICE(BeginCommandBuffer)(buffer, &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO});
    VkDebugMarkerMarkerInfoEXT label = {
        VK_STRUCTURE_TYPE_DEBUG_MARKER_MARKER_INFO_EXT, .pMarkerName = "vr-marker,frame_end,type,application"};
    // Android's loader passes such a question about an extension straight to the layer.
    PFN_vkGetInstanceProcAddr ask_layer =
        dlsym(dlopen("./libVkLayer_drawscope.so", RTLD_NOW), "VK_LAYER_DRAWSCOPE_captureGetInstanceProcAddr");
    ((PFN_vkCmdDebugMarkerInsertEXT)ask_layer(instance, "vkCmdDebugMarkerInsertEXT"))(buffer, &label);
    DEVICE(EndCommandBuffer)(buffer);
    for (int frame = 0; frame < 7; frame++) {
        VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &buffer};
        DEVICE(QueueSubmit)(queue, 1, &batch, VK_NULL_HANDLE);
        DEVICE(QueueWaitIdle)(queue);
    }
    // An app that is never seen to run counts as one that did not start.
    sleep(2);
}
