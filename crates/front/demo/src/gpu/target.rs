//! Render passes and their framebuffers.

use anyhow::Result;
use ash::vk::{self, AccessFlags as Access, ImageLayout as Layout, PipelineStageFlags as Stage};

use super::{Gpu, Image};

/// What a pass does with the old contents of its output.
#[derive(Clone, Copy, PartialEq)]
pub enum Load {
    Clear,
    Keep,
    /// The pass covers every pixel.
    Overwrite,
}

#[derive(Clone, Copy)]
pub struct Target {
    pub name: &'static str,
    /// A colour image, or the depth image of a depth-only pass.
    pub output: Image,
    pub(super) pass: vk::RenderPass,
    pub(super) framebuffer: vk::Framebuffer,
}

impl Gpu {
    /// A pass that stores `output`. `depth` is cleared at the start and dropped at the end.
    pub fn target(
        &self,
        name: &'static str,
        output: Image,
        load: Load,
        depth: Option<Image>,
    ) -> Result<Target> {
        let describe = |image: Image| {
            vk::AttachmentDescription::default()
                .format(image.format)
                .samples(vk::SampleCountFlags::TYPE_1)
                .stencil_load_op(vk::AttachmentLoadOp::DONT_CARE)
                .stencil_store_op(vk::AttachmentStoreOp::DONT_CARE)
        };
        let (load_op, initial_layout) = match load {
            Load::Clear => (vk::AttachmentLoadOp::CLEAR, Layout::UNDEFINED),
            Load::Keep => (vk::AttachmentLoadOp::LOAD, Layout::SHADER_READ_ONLY_OPTIMAL),
            Load::Overwrite => (vk::AttachmentLoadOp::DONT_CARE, Layout::UNDEFINED),
        };
        let mut views = vec![output.view];
        let mut attachments = vec![
            describe(output)
                .load_op(load_op)
                .store_op(vk::AttachmentStoreOp::STORE)
                .initial_layout(initial_layout)
                .final_layout(Layout::SHADER_READ_ONLY_OPTIMAL),
        ];
        if let Some(depth) = depth {
            views.push(depth.view);
            attachments.push(
                describe(depth)
                    .load_op(vk::AttachmentLoadOp::CLEAR)
                    .store_op(vk::AttachmentStoreOp::DONT_CARE)
                    .final_layout(Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL),
            );
        }

        let colour =
            [vk::AttachmentReference { attachment: 0, layout: Layout::COLOR_ATTACHMENT_OPTIMAL }];
        let last = vk::AttachmentReference {
            attachment: views.len() as u32 - 1,
            layout: Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
        };
        let mut subpass = vk::SubpassDescription::default();
        if !output.is_depth() {
            subpass = subpass.color_attachments(&colour);
        }
        if output.is_depth() || depth.is_some() {
            subpass = subpass.depth_stencil_attachment(&last);
        }
        let (subpasses, dependencies) = ([subpass], dependencies());
        let info = vk::RenderPassCreateInfo::default()
            .attachments(&attachments)
            .subpasses(&subpasses)
            .dependencies(&dependencies);
        // SAFETY: the references index `attachments`, and `views` matches it one for one.
        unsafe {
            let pass = self.device.create_render_pass(&info, None)?;
            self.own(pass, name, ash::Device::destroy_render_pass);
            let info = vk::FramebufferCreateInfo::default()
                .render_pass(pass)
                .attachments(&views)
                .width(output.width)
                .height(output.height)
                .layers(1);
            let framebuffer = self.device.create_framebuffer(&info, None)?;
            self.own(framebuffer, name, ash::Device::destroy_framebuffer);
            Ok(Target { name, output, pass, framebuffer })
        }
    }
}

/// Orders a pass's per-pixel work after that of earlier passes and before that of later ones.
fn dependencies() -> [vk::SubpassDependency; 2] {
    let stages = Stage::EARLY_FRAGMENT_TESTS
        | Stage::FRAGMENT_SHADER
        | Stage::LATE_FRAGMENT_TESTS
        | Stage::COLOR_ATTACHMENT_OUTPUT;
    let writes = Access::COLOR_ATTACHMENT_WRITE | Access::DEPTH_STENCIL_ATTACHMENT_WRITE;
    let reads =
        Access::SHADER_READ | Access::COLOR_ATTACHMENT_READ | Access::DEPTH_STENCIL_ATTACHMENT_READ;
    [(vk::SUBPASS_EXTERNAL, 0), (0, vk::SUBPASS_EXTERNAL)].map(|(from, to)| {
        vk::SubpassDependency::default()
            .src_subpass(from)
            .dst_subpass(to)
            .src_stage_mask(stages)
            .dst_stage_mask(stages)
            .src_access_mask(writes)
            .dst_access_mask(reads | writes)
    })
}
