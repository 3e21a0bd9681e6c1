//! Render pass objects of both versions in one form, and framebuffers.

use super::{Retained, Shared, View};
use crate::vk::{self, ImageLayout as Layout};

pub struct RenderPass {
    pub retained: Retained<vk::RenderPass>,
    pub attachments: Vec<PassAttachment>,
    pub subpasses: Vec<Subpass>,
}

/// Pairs are for colour or depth, then stencil.
#[derive(Clone, Copy, Default)]
pub struct PassAttachment {
    pub load: [vk::AttachmentLoadOp; 2],
    pub store: [vk::AttachmentStoreOp; 2],
    pub before: [Layout; 2],
    pub after: [Layout; 2],
    /// Draws or a resolve can write it.
    pub is_rendered_to: bool,
    pub is_resolve_target: bool,
    pub is_input: bool,
}

#[derive(Clone, Default)]
pub struct Subpass {
    /// Positions among the attachments.
    pub colors: Vec<Option<usize>>,
    pub depth: Option<usize>,
    pub view_mask: u32,
}

pub struct Framebuffer {
    /// Empty when it is imageless.
    pub views: Vec<Option<Shared<View>>>,
    pub layers: u32,
}

pub fn is_read_only(layout: Layout) -> bool {
    [
        Layout::DEPTH_STENCIL_READ_ONLY_OPTIMAL,
        Layout::DEPTH_READ_ONLY_OPTIMAL,
        Layout::STENCIL_READ_ONLY_OPTIMAL,
        Layout::READ_ONLY_OPTIMAL,
    ]
    .contains(&layout)
}

/// Reads either version of the create info, whose members have the same names.
macro_rules! read_render_pass {
    ($retained:expr, $info:expr) => {{
        let attachments = vk::slice($info.p_attachments, $info.attachment_count).iter().map(|it| {
            PassAttachment {
                load: [it.load_op, it.stencil_load_op],
                store: [it.store_op, it.stencil_store_op],
                before: [it.initial_layout; 2],
                after: [it.final_layout; 2],
                ..PassAttachment::default()
            }
        });
        let mut pass = RenderPass {
            retained: $retained,
            attachments: attachments.collect(),
            subpasses: Vec::new(),
        };
        for subpass in vk::slice($info.p_subpasses, $info.subpass_count) {
            for input in vk::slice(subpass.p_input_attachments, subpass.input_attachment_count) {
                pass.mark(input.attachment, |it| it.is_input = true);
            }
            for resolve in vk::slice(subpass.p_resolve_attachments, subpass.color_attachment_count)
            {
                pass.mark_resolve(resolve.attachment);
            }
            let colors = (vk::slice(subpass.p_color_attachments, subpass.color_attachment_count)
                .iter())
            .map(|color| pass.mark(color.attachment, |it| it.is_rendered_to = true))
            .collect();
            let depth = subpass.p_depth_stencil_attachment.as_ref().and_then(|depth| {
                pass.mark(depth.attachment, |it| it.is_rendered_to |= !is_read_only(depth.layout))
            });
            pass.subpasses.push(Subpass { colors, depth, view_mask: 0 });
        }
        pass
    }};
}

impl RenderPass {
    /// # Safety
    /// `info` must be valid.
    pub unsafe fn from_version_1(
        retained: Retained<vk::RenderPass>,
        info: &vk::RenderPassCreateInfo,
    ) -> Self {
        // SAFETY: passed on to the caller.
        unsafe {
            let mut pass = read_render_pass!(retained, info);
            if let Some(multiview) = vk::find::<vk::RenderPassMultiviewCreateInfo>(info.p_next) {
                let masks = vk::slice(multiview.p_view_masks, multiview.subpass_count);
                pass.subpasses
                    .iter_mut()
                    .zip(masks)
                    .for_each(|(subpass, mask)| subpass.view_mask = *mask);
            }
            pass
        }
    }

    /// # Safety
    /// `info` must be valid.
    pub unsafe fn from_version_2(
        retained: Retained<vk::RenderPass>,
        info: &vk::RenderPassCreateInfo2,
    ) -> Self {
        // SAFETY: passed on to the caller.
        unsafe {
            let mut pass = read_render_pass!(retained, info);
            for (ours, theirs) in pass
                .attachments
                .iter_mut()
                .zip(vk::slice(info.p_attachments, info.attachment_count))
            {
                if let Some(stencil) =
                    vk::find::<vk::AttachmentDescriptionStencilLayout>(theirs.p_next)
                {
                    (ours.before[1], ours.after[1]) =
                        (stencil.stencil_initial_layout, stencil.stencil_final_layout);
                }
            }
            for (index, subpass) in
                vk::slice(info.p_subpasses, info.subpass_count).iter().enumerate()
            {
                pass.subpasses[index].view_mask = subpass.view_mask;
                if let Some(resolve) =
                    vk::find::<vk::SubpassDescriptionDepthStencilResolve>(subpass.p_next)
                    && let Some(target) = resolve.p_depth_stencil_resolve_attachment.as_ref()
                {
                    pass.mark_resolve(target.attachment);
                }
                if let Some(depth) = subpass.p_depth_stencil_attachment.as_ref()
                    && let Some(stencil) =
                        vk::find::<vk::AttachmentReferenceStencilLayout>(depth.p_next)
                {
                    pass.mark(depth.attachment, |it| {
                        it.is_rendered_to |= !is_read_only(stencil.stencil_layout)
                    });
                }
            }
            pass
        }
    }

    /// Gives nothing for `VK_ATTACHMENT_UNUSED`.
    fn mark(&mut self, index: u32, mark: impl FnOnce(&mut PassAttachment)) -> Option<usize> {
        self.attachments.get_mut(index as usize).map(mark).map(|()| index as usize)
    }

    fn mark_resolve(&mut self, index: u32) {
        self.mark(index, |it| (it.is_rendered_to, it.is_resolve_target) = (true, true));
    }
}
