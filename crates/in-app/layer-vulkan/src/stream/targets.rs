//! What a render pass draws to, whichever way it was begun.

use crate::track::{
    Framebuffer, Objects, PassAttachment, RenderPass, Shared, Subpass, View, is_read_only,
};
use crate::vk::{self, Command, ImageAspectFlags as Aspect};

pub struct Targets {
    pub area: vk::Rect2D,
    pub layers: u32,
    pub attachments: Vec<Target>,
    /// Dynamic rendering has one.
    pub subpasses: Vec<Subpass>,
    pub objects: Option<(Shared<RenderPass>, Shared<Framebuffer>)>,
}

pub struct Target {
    pub view: Shared<View>,
    /// Dynamic rendering can use just one aspect of a depth and stencil image.
    pub aspects: Aspect,
    pub usage: PassAttachment,
    pub clear: vk::ClearValue,
}

impl Target {
    /// Each aspect, with its position in the pairs of [`PassAttachment`].
    pub fn planes(&self) -> impl Iterator<Item = (Aspect, usize)> {
        let all = [(Aspect::COLOR, 0), (Aspect::DEPTH, 0), (Aspect::STENCIL, 1)];
        all.into_iter().filter(|(aspect, _)| self.aspects.contains(*aspect))
    }

    pub fn range(&self, aspect_mask: Aspect) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange { aspect_mask, ..self.view.range }
    }
}

impl Targets {
    /// Gives nothing if the command begins no pass, or names an object that we do not know.
    pub fn of(objects: &Objects, begin: Command) -> Option<Self> {
        // SAFETY: the command is on a tape, and each info is required.
        unsafe {
            match begin {
                Command::BeginRenderPass(it) => {
                    Self::of_render_pass(objects, &*it.p_render_pass_begin)
                }
                Command::BeginRenderPass2(it) => {
                    Self::of_render_pass(objects, &*it.p_render_pass_begin)
                }
                Command::BeginRendering(it) => Self::of_rendering(objects, &*it.p_rendering_info),
                _ => None,
            }
        }
    }

    pub fn view_mask(&self) -> u32 {
        self.subpasses.iter().fold(0, |mask, subpass| mask | subpass.view_mask)
    }

    /// Visits a render pass's attachments without allocating, as every idle submit does.
    ///
    /// # Safety
    /// `begin` must be on a tape.
    pub unsafe fn each_of_render_pass(
        objects: &Objects,
        begin: &vk::RenderPassBeginInfo,
        mut visit: impl FnMut(Target),
    ) -> Option<(Shared<RenderPass>, Shared<Framebuffer>)> {
        let pass = objects.render_passes.get(begin.render_pass)?;
        let framebuffer = objects.framebuffers.get(begin.framebuffer)?;
        // SAFETY: the info is on a tape.
        let (imageless, clears) = unsafe {
            let given = vk::find::<vk::RenderPassAttachmentBeginInfo>(begin.p_next);
            let imageless =
                given.map_or(&[][..], |it| vk::slice(it.p_attachments, it.attachment_count));
            (imageless, vk::slice(begin.p_clear_values, begin.clear_value_count))
        };
        for (index, usage) in pass.attachments.iter().enumerate() {
            let view = match framebuffer.views.get(index) {
                Some(view) => view.clone()?,
                None => objects.views.get(*imageless.get(index)?)?,
            };
            let clear = clears.get(index).copied().unwrap_or_default();
            visit(Target { aspects: view.format.aspects(), view, usage: *usage, clear });
        }
        Some((pass, framebuffer))
    }

    unsafe fn of_render_pass(objects: &Objects, begin: &vk::RenderPassBeginInfo) -> Option<Self> {
        let mut attachments = Vec::new();
        // SAFETY: the info is on a tape.
        let (pass, framebuffer) =
            unsafe { Self::each_of_render_pass(objects, begin, |it| attachments.push(it)) }?;
        Some(Self {
            area: begin.render_area,
            layers: framebuffer.layers,
            attachments,
            subpasses: pass.subpasses.clone(),
            objects: Some((pass, framebuffer)),
        })
    }

    unsafe fn of_rendering(objects: &Objects, info: &vk::RenderingInfo) -> Option<Self> {
        // SAFETY: the info is on a tape.
        let (colors, depth, stencil) = unsafe {
            let colors = vk::slice(info.p_color_attachments, info.color_attachment_count);
            (colors, info.p_depth_attachment.as_ref(), info.p_stencil_attachment.as_ref())
        };
        let given = (colors.iter().map(|color| (color, Aspect::COLOR)))
            .chain(depth.map(|depth| (depth, Aspect::DEPTH)))
            .chain(stencil.map(|stencil| (stencil, Aspect::STENCIL)));
        let mut targets = Self {
            area: info.render_area,
            layers: info.layer_count,
            attachments: Vec::new(),
            subpasses: Vec::new(),
            objects: None,
        };
        let mut subpass = Subpass { view_mask: info.view_mask, ..Subpass::default() };
        for (given, aspect) in given {
            let mut position = None;
            if given.image_view != vk::ImageView::NULL {
                position =
                    Some(targets.add(objects.views.get(given.image_view)?, aspect, given, false));
                if given.resolve_mode != vk::ResolveModeFlags::NONE
                    && given.resolve_image_view != vk::ImageView::NULL
                {
                    let resolve = vk::RenderingAttachmentInfo {
                        image_layout: given.resolve_image_layout,
                        load_op: vk::AttachmentLoadOp::DONT_CARE,
                        store_op: vk::AttachmentStoreOp::STORE,
                        ..*given
                    };
                    targets.add(
                        objects.views.get(given.resolve_image_view)?,
                        aspect,
                        &resolve,
                        true,
                    );
                }
            }
            if aspect == Aspect::COLOR {
                subpass.colors.push(position);
            } else {
                subpass.depth = subpass.depth.or(position);
            }
        }
        targets.subpasses.push(subpass);
        Some(targets)
    }

    /// Depth and stencil name the same view twice, and become one target.
    fn add(
        &mut self,
        view: Shared<View>,
        aspect: Aspect,
        given: &vk::RenderingAttachmentInfo,
        is_resolve_target: bool,
    ) -> usize {
        let position =
            self.attachments.iter().position(|known| known.view.id() == view.id()).unwrap_or_else(
                || {
                    let layouts = [given.image_layout; 2];
                    let usage = PassAttachment {
                        before: layouts,
                        after: layouts,
                        is_resolve_target,
                        ..PassAttachment::default()
                    };
                    self.attachments.push(Target {
                        view,
                        aspects: aspect,
                        usage,
                        clear: given.clear_value,
                    });
                    self.attachments.len() - 1
                },
            );
        let (target, plane) =
            (&mut self.attachments[position], usize::from(aspect == Aspect::STENCIL));
        target.aspects = target.aspects | aspect;
        (target.usage.load[plane], target.usage.store[plane]) = (given.load_op, given.store_op);
        (target.usage.before[plane], target.usage.after[plane]) =
            (given.image_layout, given.image_layout);
        target.usage.is_rendered_to |= !is_read_only(given.image_layout);
        if aspect == Aspect::STENCIL {
            // SAFETY: every member of the union is plain numbers.
            target.clear.depth_stencil.stencil = unsafe { given.clear_value.depth_stencil.stencil };
        }
        position
    }
}
