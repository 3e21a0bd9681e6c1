//! Surfaces and swapchains.

use std::ffi::{c_char, c_int, c_void};
use std::ptr::{null, null_mut};

use anyhow::Context;

use super::*;

pub struct Swapchain {
    pub functions: khr::swapchain::Device,
    pub handle: vk::SwapchainKHR,
    pub images: Vec<Image>,
}

/// The first field of xcb's `xcb_screen_iterator_t` points to a screen, which starts with its root.
#[repr(C)]
struct Screens {
    root: *const u32,
    remaining: c_int,
    index: c_int,
}

type Connection = *mut c_void;
#[rustfmt::skip]
type CreateWindow = unsafe extern "C" fn(
    Connection, u8, u32, u32, i16, i16, u16, u16, u16, u16, u32, u32, *const u32,
) -> u32;

impl Gpu {
    /// A window on `$DISPLAY`. libxcb is loaded at run time, so that other cases run without it.
    pub unsafe fn xcb_surface(&self) -> Result<vk::SurfaceKHR> {
        let xcb = libloading::Library::new("libxcb.so.1").map_err(|_| Unsupported("xcb".into()))?;
        let xcb = Box::leak(Box::new(xcb));
        let connect: unsafe extern "C" fn(*const c_char, *mut c_int) -> Connection =
            *xcb.get(b"xcb_connect")?;
        let error: unsafe extern "C" fn(Connection) -> c_int =
            *xcb.get(b"xcb_connection_has_error")?;
        let setup: unsafe extern "C" fn(Connection) -> *const c_void =
            *xcb.get(b"xcb_get_setup")?;
        let screens: unsafe extern "C" fn(*const c_void) -> Screens =
            *xcb.get(b"xcb_setup_roots_iterator")?;
        let new_id: unsafe extern "C" fn(Connection) -> u32 = *xcb.get(b"xcb_generate_id")?;
        let create: CreateWindow = *xcb.get(b"xcb_create_window")?;
        let map: unsafe extern "C" fn(Connection, u32) -> u32 = *xcb.get(b"xcb_map_window")?;

        let connection = connect(null(), null_mut());
        require(error(connection) == 0, "an X display")?;
        let (window, root, side) =
            (new_id(connection), *screens(setup(connection)).root, SIZE as u16);
        create(connection, 0, window, root, 0, 0, side, side, 0, 0, 0, 0, null());
        map(connection, window);
        let info = vk::XcbSurfaceCreateInfoKHR::default().connection(connection).window(window);
        let functions =
            khr::xcb_surface::Instance::new(&self.instance.entry, &self.instance.handle);
        Ok(functions.create_xcb_surface(&info, None)?)
    }

    pub unsafe fn headless_surface(&self) -> Result<vk::SurfaceKHR> {
        let functions =
            ext::headless_surface::Instance::new(&self.instance.entry, &self.instance.handle);
        Ok(functions.create_headless_surface(&Default::default(), None)?)
    }

    /// Takes charge of the surface. The images can only be rendered to.
    pub unsafe fn swapchain(&self, surface: vk::SurfaceKHR) -> Result<Swapchain> {
        let (instance, physical) = (&self.instance, self.instance.physical);
        let surfaces = khr::surface::Instance::new(&instance.entry, &instance.handle);
        let owner = surfaces.clone();
        self.on_drop(move |_| owner.destroy_surface(surface, None));
        let presents =
            surfaces.get_physical_device_surface_support(physical, self.family, surface)?;
        require(presents, "a queue that presents to this surface")?;
        let limits = surfaces.get_physical_device_surface_capabilities(physical, surface)?;
        let formats = surfaces.get_physical_device_surface_formats(physical, surface)?;
        let spec = ImageSpec {
            format: vk::Format::B8G8R8A8_UNORM,
            usage: ImageUsage::COLOR_ATTACHMENT,
            layout: ImageLayout::PRESENT_SRC_KHR,
            ..ImageSpec::color()
        };
        require(formats.iter().any(|one| one.format == spec.format), "a BGRA surface")?;
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface)
            .min_image_count(limits.min_image_count)
            .image_format(spec.format)
            .image_extent(AREA.extent)
            .image_array_layers(1)
            .image_usage(spec.usage)
            .pre_transform(limits.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::OPAQUE)
            .present_mode(vk::PresentModeKHR::FIFO);
        let functions = self.functions(khr::swapchain::Device::new);
        let handle = functions.create_swapchain(&info, None).context("vkCreateSwapchainKHR")?;
        let owner = functions.clone();
        self.on_drop(move |_| owner.destroy_swapchain(handle, None));
        let image =
            |handle| Ok(Image { handle, view: self.view(handle, &spec, spec.range())?, spec });
        let images = functions.get_swapchain_images(handle)?.into_iter().map(image);
        Ok(Swapchain { images: images.collect::<Result<_>>()?, functions, handle })
    }
}
