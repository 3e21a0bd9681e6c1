//! Render passes and dynamic rendering.

use vk::{AttachmentLoadOp as Load, AttachmentStoreOp as Store};

use super::*;

pub const FAR: vk::ClearDepthStencilValue = vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 };

#[derive(Clone, Copy)]
pub struct Attachment {
    image: Image,
    load: Load,
    store: Store,
}

impl Image {
    pub fn loaded(self) -> Attachment {
        Attachment { image: self, load: Load::LOAD, store: Store::STORE }
    }

    /// To zeros, or to depth 1.
    pub fn cleared(self) -> Attachment {
        Attachment { load: Load::CLEAR, ..self.loaded() }
    }

    pub fn cleared_and_discarded(self) -> Attachment {
        Attachment { store: Store::DONT_CARE, ..self.cleared() }
    }

    pub fn overwritten(self) -> Attachment {
        Attachment { load: Load::DONT_CARE, ..self.loaded() }
    }
}

/// Positions among the pass's attachments.
#[derive(Clone, Copy, Default)]
pub struct Subpass {
    pub color: Option<u32>,
    pub depth: Option<u32>,
    pub input: Option<u32>,
    pub resolve: Option<u32>,
    pub view_mask: u32,
}

#[derive(Clone)]
pub struct Pass {
    pub handle: vk::RenderPass,
    pub framebuffer: vk::Framebuffer,
    clear_values: Vec<vk::ClearValue>,
}

impl Pass {
    pub fn begin_info(&self) -> vk::RenderPassBeginInfo<'_> {
        let info = vk::RenderPassBeginInfo::default().render_pass(self.handle);
        info.framebuffer(self.framebuffer).render_area(AREA).clear_values(&self.clear_values)
    }
}

impl Gpu {
    /// One subpass, with at most one colour and one depth attachment.
    pub unsafe fn pass(&self, attachments: &[Attachment]) -> Result<Pass> {
        let find = |is_color| {
            let matches = |one: &Attachment| one.is_color() == is_color;
            attachments.iter().position(matches).map(|position| position as u32)
        };
        let subpass = Subpass { color: find(true), depth: find(false), ..Default::default() };
        self.pass_of(attachments, &[subpass])
    }

    pub unsafe fn pass_of(
        &self,
        attachments: &[Attachment],
        subpasses: &[Subpass],
    ) -> Result<Pass> {
        let handle = self.unowned_render_pass(attachments, subpasses)?;
        self.own(handle, Device::destroy_render_pass);
        let views: Vec<_> = attachments.iter().map(|one| one.image.view).collect();
        let framebuffer =
            self.framebuffer(handle, vk::FramebufferCreateInfo::default().attachments(&views))?;
        let clear_value = |one: &Attachment| match one.is_color() {
            true => vk::ClearValue::default(),
            false => vk::ClearValue { depth_stencil: FAR },
        };
        Ok(Pass {
            handle,
            framebuffer,
            clear_values: attachments.iter().map(clear_value).collect(),
        })
    }

    pub unsafe fn framebuffer(
        &self,
        pass: vk::RenderPass,
        info: vk::FramebufferCreateInfo<'_>,
    ) -> Result<vk::Framebuffer> {
        let info = info.render_pass(pass).width(SIZE).height(SIZE).layers(1);
        Ok(self.own(self.create_framebuffer(&info, None)?, Device::destroy_framebuffer))
    }

    pub unsafe fn unowned_render_pass(
        &self,
        attachments: &[Attachment],
        subpasses: &[Subpass],
    ) -> Result<vk::RenderPass> {
        let attachments: Vec<_> = attachments.iter().map(Attachment::description).collect();
        let refer = |position: Option<u32>, layout| {
            position.map(|attachment| vk::AttachmentReference { attachment, layout })
        };
        let references = subpasses.iter().map(|subpass| {
            [
                refer(subpass.color, ImageLayout::COLOR_ATTACHMENT_OPTIMAL),
                refer(subpass.resolve, ImageLayout::COLOR_ATTACHMENT_OPTIMAL),
                refer(subpass.input, ImageLayout::SHADER_READ_ONLY_OPTIMAL),
                refer(subpass.depth, ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL),
            ]
        });
        let references: Vec<_> = references.collect();
        let descriptions = references.iter().map(|[color, resolve, input, depth]| {
            let mut subpass = vk::SubpassDescription::default()
                .color_attachments(color.as_slice())
                .input_attachments(input.as_slice());
            subpass.p_resolve_attachments = resolve.as_ref().map_or(std::ptr::null(), |one| one);
            subpass.p_depth_stencil_attachment = depth.as_ref().map_or(std::ptr::null(), |one| one);
            subpass
        });
        let descriptions: Vec<_> = descriptions.collect();
        let dependencies = dependencies(subpasses.len() as u32);
        let masks: Vec<_> = subpasses.iter().map(|subpass| subpass.view_mask).collect();
        let mut multiview = vk::RenderPassMultiviewCreateInfo::default().view_masks(&masks);
        let mut info = vk::RenderPassCreateInfo::default()
            .attachments(&attachments)
            .subpasses(&descriptions)
            .dependencies(&dependencies);
        if masks[0] != 0 {
            info = info.push_next(&mut multiview);
        }
        Ok(self.create_render_pass(&info, None)?)
    }

    pub unsafe fn in_pass(&self, cmd: vk::CommandBuffer, pass: &Pass, record: impl FnOnce()) {
        self.cmd_begin_render_pass(cmd, &pass.begin_info(), vk::SubpassContents::INLINE);
        record();
        self.cmd_end_render_pass(cmd);
    }

    /// Dynamic rendering that loads and stores one colour image.
    pub unsafe fn in_rendering(
        &self,
        cmd: vk::CommandBuffer,
        image: &Image,
        flags: vk::RenderingFlags,
        record: impl FnOnce(),
    ) {
        let color = [vk::RenderingAttachmentInfo::default()
            .image_view(image.view)
            .image_layout(image.spec.layout)
            .load_op(Load::LOAD)
            .store_op(Store::STORE)];
        let info = vk::RenderingInfo::default().flags(flags).render_area(AREA).layer_count(1);
        self.cmd_begin_rendering(cmd, &info.color_attachments(&color));
        record();
        self.cmd_end_rendering(cmd);
    }
}

impl Attachment {
    fn is_color(&self) -> bool {
        self.image.spec.aspects() == vk::ImageAspectFlags::COLOR
    }

    fn description(&self) -> vk::AttachmentDescription {
        let spec = self.image.spec;
        let has_stencil = spec.aspects().contains(vk::ImageAspectFlags::STENCIL);
        vk::AttachmentDescription::default()
            .format(spec.format)
            .samples(spec.samples)
            .load_op(self.load)
            .store_op(self.store)
            .stencil_load_op(if has_stencil { self.load } else { Load::DONT_CARE })
            .stencil_store_op(if has_stencil { self.store } else { Store::DONT_CARE })
            .initial_layout(if self.load == Load::LOAD {
                spec.layout
            } else {
                ImageLayout::UNDEFINED
            })
            .final_layout(spec.layout)
    }
}

/// Orders each subpass against the one before it and against all work outside the pass.
fn dependencies(subpass_count: u32) -> Vec<vk::SubpassDependency> {
    let outside = vk::SUBPASS_EXTERNAL;
    let stages =
        |subpass| if subpass == outside { Stages::ALL_COMMANDS } else { Stages::ALL_GRAPHICS };
    let with_outside =
        (0..subpass_count).flat_map(|subpass| [(outside, subpass), (subpass, outside)]);
    let within = (1..subpass_count).map(|subpass| (subpass - 1, subpass));
    let dependency = |(from, to)| {
        vk::SubpassDependency::default()
            .src_subpass(from)
            .dst_subpass(to)
            .src_stage_mask(stages(from))
            .dst_stage_mask(stages(to))
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(ANY_ACCESS)
    };
    with_outside.chain(within).map(dependency).collect()
}
