//! Adds transfer usage to buffers and images at creation, so that they can be saved and read.
//!
//! Every function takes a valid create info, and gives one that lives as long as the arena. The
//! queries that predict memory requirements get the same changes.

use crate::device::Device;
use crate::driver::Driver;
use crate::vk::{
    self, BufferUsageFlags2 as BufferUsage, ImageCreateFlags, ImageUsageFlags as Usage,
};

const BUFFER_TRANSFERS: BufferUsage =
    BufferUsage(BufferUsage::TRANSFER_SRC.0 | BufferUsage::TRANSFER_DST.0);

/// Also gives the usage that the buffer ends up with.
pub unsafe fn buffer_info(
    arena: &vk::Arena,
    info: &vk::BufferCreateInfo,
) -> (vk::BufferCreateInfo, BufferUsage) {
    let mut info = *info;
    if info.flags.contains(vk::BufferCreateFlags::PROTECTED) {
        return (info, BufferUsage(0));
    }
    // SAFETY: the info is valid.
    unsafe {
        // Shared memory must be created alike on both sides.
        let is_external = vk::find::<vk::ExternalMemoryBufferCreateInfo>(info.p_next)
            .is_some_and(|it| it.handle_types.0 != 0);
        let wide = vk::find::<vk::BufferUsageFlags2CreateInfo>(info.p_next);
        let asked = wide.map_or(BufferUsage(info.usage.0.into()), |wide| wide.usage);
        if !is_external && !asked.contains(BufferUsage::TILE_MEMORY_QCOM) {
            info.usage = info.usage | vk::BufferUsageFlags(BUFFER_TRANSFERS.0 as u32);
            arena
                .edit::<vk::BufferUsageFlags2CreateInfo>(&mut info.p_next)
                .into_iter()
                .for_each(|wide| wide.usage = wide.usage | BUFFER_TRANSFERS);
        }
        let wide = vk::find::<vk::BufferUsageFlags2CreateInfo>(info.p_next);
        (info, wide.map_or(BufferUsage(info.usage.0.into()), |wide| wide.usage))
    }
}

pub unsafe fn is_external(info: &vk::ImageCreateInfo) -> bool {
    // SAFETY: the info is valid.
    unsafe {
        vk::find::<vk::ExternalMemoryImageCreateInfo>(info.p_next)
            .is_some_and(|it| it.handle_types.0 != 0)
            || vk::find::<vk::ImageSwapchainCreateInfoKHR>(info.p_next)
                .is_some_and(|it| it.swapchain != vk::SwapchainKHR::NULL)
    }
}

/// Anything may be read, but only what can be written must be restored.
fn wanted(usage: Usage) -> Usage {
    let is_written = usage
        .intersects(Usage::COLOR_ATTACHMENT | Usage::DEPTH_STENCIL_ATTACHMENT | Usage::STORAGE);
    usage | Usage::TRANSFER_SRC | if is_written { Usage::TRANSFER_DST } else { Usage(0) }
}

/// Also gives the usage that we may rely on for every aspect.
pub unsafe fn image_info(
    device: &Device,
    info: &vk::ImageCreateInfo,
) -> (vk::ImageCreateInfo, Usage) {
    // SAFETY: the info is valid.
    let alias = unsafe { vk::find::<vk::ImageSwapchainCreateInfoKHR>(info.p_next) };
    if let Some(swapchain) = alias.and_then(|it| device.objects.swapchains.get(it.swapchain)) {
        // It must be made just as the swapchain's own images are.
        return (
            vk::ImageCreateInfo { usage: info.usage | swapchain.usage, ..*info },
            swapchain.usage,
        );
    }
    if info.flags.intersects(ImageCreateFlags::PROTECTED | ImageCreateFlags::SUBSAMPLED_EXT) {
        return (*info, Usage(0));
    }
    // SAFETY: the info is valid.
    let (is_external, stencil) =
        unsafe { (is_external(info), vk::find::<vk::ImageStencilUsageCreateInfo>(info.p_next)) };
    let widened = vk::ImageCreateInfo { usage: wanted(info.usage), ..*info };
    let may_widen = !is_external
        && widened.usage != info.usage
        && !info.usage.intersects(Usage::TRANSIENT_ATTACHMENT | Usage::TILE_MEMORY_QCOM)
        && [vk::ImageTiling::OPTIMAL, vk::ImageTiling::LINEAR].contains(&info.tiling)
        && device.driver.supports_image(&widened);
    let info = if may_widen { widened } else { *info };
    (info, Usage(info.usage.0 & stencil.map_or(!0, |stencil| stencil.stencil_usage.0)))
}

pub unsafe fn swapchain_usage(driver: &Driver, info: &vk::SwapchainCreateInfoKHR) -> Usage {
    // Shared presentable images have a list of allowed usage of their own.
    if [vk::PresentModeKHR::SHARED_DEMAND_REFRESH, vk::PresentModeKHR::SHARED_CONTINUOUS_REFRESH]
        .contains(&info.present_mode)
    {
        return info.image_usage;
    }
    let mut surface = vk::SurfaceCapabilitiesKHR::default();
    // SAFETY: a plain query on the app's valid surface. If it fails, nothing is added.
    unsafe {
        driver.instance.table.get_physical_device_surface_capabilities_khr(
            driver.physical,
            info.surface,
            &mut surface,
        )
    };
    info.image_usage | Usage(wanted(info.image_usage).0 & surface.supported_usage_flags.0)
}

/// An imageless framebuffer names its views' usage exactly, so views keep the one the app expects.
pub unsafe fn view_info(
    arena: &vk::Arena,
    driver: &Driver,
    info: &vk::ImageViewCreateInfo,
    (app_usage, usage): (Usage, Usage),
) -> vk::ImageViewCreateInfo {
    // SAFETY: the info is valid.
    let has_own = unsafe { vk::find::<vk::ImageViewUsageCreateInfo>(info.p_next) }.is_some();
    if has_own || app_usage.contains(usage) || !driver.features.imageless_framebuffers {
        return *info;
    }
    let link = arena.keep(vk::ImageViewUsageCreateInfo {
        p_next: info.p_next,
        usage: app_usage,
        ..Default::default()
    });
    vk::ImageViewCreateInfo { p_next: std::ptr::from_ref(link).cast(), ..*info }
}
