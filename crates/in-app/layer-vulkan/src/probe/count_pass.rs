//! A stand-alone copy of a pass that adds up fragments per pixel: overdraw and coverage.
//!
//! It has one `R16_SFLOAT` colour target and a copy of the depth attachment. Every draw writes 1,
//! and blending multiplies that by a constant, 1 or 0, so one set of pipelines counts any draws.

use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use drawscope_protocol::{Data, Variant};

use super::Runner;
use crate::driver::{Driver, Owned};
use crate::gpu::{Reads, Recording, ScratchImage, Source, layers_of};
use crate::stream::{Target, Targets};
use crate::tape::{Role, role};
use crate::track::{ImageShape, Rendering};
use crate::vk::{
    self, AttachmentLoadOp as Load, Command, DynamicState as Dynamic, ImageAspectFlags as Aspect,
    ImageLayout as Layout, cmd,
};

const FORMAT: vk::Format = vk::Format::R16_SFLOAT;

/// They describe the app's colour attachments.
pub const UNWANTED_LINKS: [vk::StructureType; 2] = [
    vk::StructureType::RENDERING_ATTACHMENT_LOCATION_INFO,
    vk::StructureType::RENDERING_INPUT_ATTACHMENT_INDEX_INFO,
];

const BLEND_STATES: [Dynamic; 8] = [
    Dynamic::BLEND_CONSTANTS,
    Dynamic::COLOR_BLEND_ADVANCED_EXT,
    Dynamic::COLOR_BLEND_ENABLE_EXT,
    Dynamic::COLOR_BLEND_EQUATION_EXT,
    Dynamic::COLOR_WRITE_ENABLE_EXT,
    Dynamic::COLOR_WRITE_MASK_EXT,
    Dynamic::LOGIC_OP_ENABLE_EXT,
    Dynamic::LOGIC_OP_EXT,
];

const BLEND: vk::PipelineColorBlendAttachmentState = vk::PipelineColorBlendAttachmentState {
    blend_enable: 1,
    src_color_blend_factor: vk::BlendFactor::CONSTANT_COLOR,
    dst_color_blend_factor: vk::BlendFactor::ONE,
    color_blend_op: vk::BlendOp::ADD,
    src_alpha_blend_factor: vk::BlendFactor::ZERO,
    dst_alpha_blend_factor: vk::BlendFactor::ONE,
    alpha_blend_op: vk::BlendOp::ADD,
    color_write_mask: vk::ColorComponentFlags(0xf),
};

/// The fields are dropped in this order, which is the one that Vulkan needs.
pub struct CountPass {
    /// Absent when the app's pass uses dynamic rendering, as its pipelines then expect.
    objects: Option<(Owned<vk::Framebuffer>, Owned<vk::RenderPass>)>,
    /// The counts, then the depth if there is one.
    views: Vec<Owned<vk::ImageView>>,
    counts: ScratchImage,
    /// With the position of the attachment that it copies.
    depth: Option<(ScratchImage, usize)>,
}

impl CountPass {
    pub fn new(driver: &Arc<Driver>, targets: &Targets) -> Result<Self, String> {
        let depths = || targets.subpasses.iter().filter_map(|subpass| subpass.depth);
        let drawn_to = targets
            .subpasses
            .iter()
            .flat_map(|subpass| subpass.colors.iter().flatten().copied())
            .chain(depths());
        let mut samples =
            drawn_to.map(|position| targets.attachments[position].view.image.shape.samples);
        let first = samples.next().ok_or("the pass has no attachments")?;
        if samples.any(|other| other != first)
            || depths().any(|other| Some(other) != depths().next())
        {
            return Err("its subpasses differ in samples or in their depth attachment".to_owned());
        }
        let vk::Rect2D { offset, extent } = targets.area;
        let shape = ImageShape {
            kind: vk::ImageType::_2D,
            format: FORMAT,
            extent: vk::Extent3D {
                width: offset.x as u32 + extent.width,
                height: offset.y as u32 + extent.height,
                depth: 1,
            },
            mips: 1,
            layers: targets
                .view_mask()
                .checked_ilog2()
                .map_or(targets.layers, |highest| highest + 1),
            samples: first,
        };
        let copy_of = |position: usize| {
            let format = targets.attachments[position].view.format;
            ScratchImage::new(driver, ImageShape { format, ..shape }, true)
                .map(|image| (image, position))
        };
        let (counts, depth) =
            (ScratchImage::new(driver, shape, true)?, depths().next().map(copy_of).transpose()?);
        let mut pass = Self { objects: None, views: Vec::new(), counts, depth };
        pass.views = pass.images().map(ScratchImage::view).collect::<Result<_, _>>()?;
        pass.objects =
            targets.objects.as_ref().map(|_| pass.render_pass(driver, targets)).transpose()?;
        Ok(pass)
    }

    fn images(&self) -> impl Iterator<Item = &ScratchImage> {
        [&self.counts].into_iter().chain(self.depth.as_ref().map(|(image, _)| image))
    }

    /// It has as many subpasses as the app's, so that pipelines keep their subpass numbers.
    fn render_pass(
        &self,
        driver: &Arc<Driver>,
        targets: &Targets,
    ) -> Result<(Owned<vk::Framebuffer>, Owned<vk::RenderPass>), vk::Status> {
        let describe = |image: &ScratchImage| vk::AttachmentDescription {
            format: image.shape.format,
            samples: image.shape.samples,
            initial_layout: Layout::GENERAL,
            final_layout: Layout::GENERAL,
            // The defaults are to load and to store.
            ..Default::default()
        };
        let attachments: Vec<_> = self.images().map(describe).collect();
        let [color, depth] = [0, 1]
            .map(|attachment| vk::AttachmentReference { attachment, layout: Layout::GENERAL });
        let subpasses: Vec<_> = (targets.subpasses.iter())
            .map(|subpass| vk::SubpassDescription {
                color_attachment_count: 1,
                p_color_attachments: &color,
                p_depth_stencil_attachment: subpass.depth.map_or(ptr::null(), |_| &raw const depth),
                preserve_attachment_count: u32::from(
                    subpass.depth.is_none() && self.depth.is_some(),
                ),
                p_preserve_attachments: &depth.attachment,
                ..Default::default()
            })
            .collect();
        let any_access = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE;
        let dependencies: Vec<_> = (1..subpasses.len() as u32)
            .map(|subpass| vk::SubpassDependency {
                src_subpass: subpass - 1,
                dst_subpass: subpass,
                src_stage_mask: vk::PipelineStageFlags::ALL_GRAPHICS,
                dst_stage_mask: vk::PipelineStageFlags::ALL_GRAPHICS,
                src_access_mask: any_access,
                dst_access_mask: any_access,
                dependency_flags: vk::DependencyFlags::BY_REGION,
            })
            .collect();
        let masks: Vec<_> = targets.subpasses.iter().map(|subpass| subpass.view_mask).collect();
        let multiview = vk::RenderPassMultiviewCreateInfo {
            subpass_count: masks.len() as u32,
            p_view_masks: masks.as_ptr(),
            ..Default::default()
        };
        let is_multiview = targets.view_mask() != 0;
        let info = vk::RenderPassCreateInfo {
            p_next: if is_multiview { (&raw const multiview).cast() } else { ptr::null() },
            attachment_count: attachments.len() as u32,
            p_attachments: attachments.as_ptr(),
            subpass_count: subpasses.len() as u32,
            p_subpasses: subpasses.as_ptr(),
            dependency_count: dependencies.len() as u32,
            p_dependencies: dependencies.as_ptr(),
            ..Default::default()
        };
        // SAFETY: a plain creation call with a complete info.
        let pass = driver.create(|out| unsafe {
            driver.table.create_render_pass(driver.handle, &info, ptr::null(), out)
        })?;
        let (views, shape): (Vec<_>, _) =
            (self.views.iter().map(|view| view.handle).collect(), self.counts.shape);
        let info = vk::FramebufferCreateInfo {
            render_pass: pass.handle,
            attachment_count: views.len() as u32,
            p_attachments: views.as_ptr(),
            width: shape.extent.width,
            height: shape.extent.height,
            layers: if is_multiview { 1 } else { shape.layers },
            ..Default::default()
        };
        // SAFETY: as above.
        Ok((
            driver.create(|out| unsafe {
                driver.table.create_framebuffer(driver.handle, &info, ptr::null(), out)
            })?,
            pass,
        ))
    }

    /// Turns one of the app's pipelines into one for this pass.
    pub fn adapt(
        &self,
        arena: &vk::Arena,
        info: &mut vk::GraphicsPipelineCreateInfo,
        dynamic: &mut Vec<Dynamic>,
        rendering: &mut Rendering,
    ) -> Result<(), String> {
        // SAFETY: the pointer is null or leads into the pipeline's recipe.
        let samples =
            unsafe { info.p_multisample_state.as_ref() }.map(|state| state.rasterization_samples);
        if !dynamic.contains(&Dynamic::RASTERIZATION_SAMPLES_EXT)
            && samples.is_some_and(|samples| samples != self.counts.shape.samples)
        {
            return Err("it rasterises with more samples than its attachments have".to_owned());
        }
        dynamic.retain(|state| !BLEND_STATES.contains(state));
        dynamic.push(Dynamic::BLEND_CONSTANTS);
        rendering.colors = vec![FORMAT];
        info.render_pass =
            self.objects.as_ref().map_or(vk::RenderPass::NULL, |(_, pass)| pass.handle);
        info.p_color_blend_state = arena.keep(vk::PipelineColorBlendStateCreateInfo {
            attachment_count: 1,
            p_attachments: &BLEND,
            ..Default::default()
        });
        Ok(())
    }

    fn depth_target<'a>(&'a self, targets: &'a Targets) -> Option<(&'a ScratchImage, &'a Target)> {
        self.depth.as_ref().map(|(image, position)| (image, &targets.attachments[*position]))
    }

    /// Zeroes the counts, and gives the depth copy what the app's pass would load.
    fn prepare(&self, driver: &Driver, recording: &Recording, targets: &Targets) {
        self.images().for_each(|image| image.initialise(recording));
        let (image, image_layout) = (self.counts.handle(), Layout::GENERAL);
        recording.add(cmd::ClearColorImage {
            image,
            image_layout,
            p_color: &Default::default(),
            range_count: 1,
            p_ranges: &self.counts.range(),
        });
        if let Some((copy, target)) = self.depth_target(targets) {
            // SAFETY: every member of the union is plain numbers.
            let mut clear = unsafe { target.clear.depth_stencil };
            if target.usage.load[0] != Load::CLEAR {
                clear.depth = 1.0;
            }
            recording.add(cmd::ClearDepthStencilImage {
                image: copy.handle(),
                image_layout,
                p_depth_stencil: &clear,
                range_count: 1,
                p_ranges: &copy.range(),
            });
            for (aspect, before) in loaded_planes(target) {
                let (source, range) = (&target.view.image, target.range(aspect));
                let layers = vk::ImageSubresourceLayers {
                    layer_count: copy.shape.layers,
                    ..layers_of(range)
                };
                let dst_subresource =
                    vk::ImageSubresourceLayers { mip_level: 0, base_array_layer: 0, ..layers };
                let region = vk::ImageCopy {
                    src_subresource: layers,
                    dst_subresource,
                    extent: copy.shape.extent,
                    ..Default::default()
                };
                let (src_image, src_image_layout) = (source.handle, Layout::TRANSFER_SRC_OPTIMAL);
                recording.in_layout(
                    src_image,
                    driver.barrier_range(&source.shape, range),
                    [before, src_image_layout, before],
                    || {
                        recording.add(cmd::CopyImage {
                            src_image,
                            src_image_layout,
                            dst_image: copy.handle(),
                            dst_image_layout: image_layout,
                            region_count: 1,
                            p_regions: &region,
                        });
                    },
                );
            }
        }
        recording.barrier();
    }

    fn begin(&self, recording: &Recording, targets: &Targets) {
        if let Some((framebuffer, pass)) = &self.objects {
            let info = vk::RenderPassBeginInfo {
                render_pass: pass.handle,
                framebuffer: framebuffer.handle,
                render_area: targets.area,
                ..Default::default()
            };
            return recording.add(cmd::BeginRenderPass {
                p_render_pass_begin: &info,
                contents: vk::SubpassContents::INLINE,
            });
        }
        let attachments: Vec<_> = (self.views.iter())
            .map(|view| vk::RenderingAttachmentInfo {
                image_view: view.handle,
                image_layout: Layout::GENERAL,
                ..Default::default()
            })
            .collect();
        let with = |aspect| match self.depth_target(targets) {
            Some((_, target)) if target.aspects.contains(aspect) => &raw const attachments[1],
            _ => ptr::null(),
        };
        let info = vk::RenderingInfo {
            render_area: targets.area,
            layer_count: self.counts.shape.layers,
            view_mask: targets.view_mask(),
            color_attachment_count: 1,
            p_color_attachments: attachments.as_ptr(),
            p_depth_attachment: with(Aspect::DEPTH),
            p_stencil_attachment: with(Aspect::STENCIL),
            ..Default::default()
        };
        recording.add(cmd::BeginRendering { p_rendering_info: &info });
    }

    fn end(&self, recording: &Recording) {
        match self.objects {
            Some(_) => recording.add(cmd::EndRenderPass {}),
            None => recording.add(cmd::EndRendering {}),
        }
    }
}

/// The aspects whose contents the pass takes over, with their layouts.
fn loaded_planes(target: &Target) -> impl Iterator<Item = (Aspect, Layout)> {
    let is_loaded = |(_, plane): &(Aspect, usize)| {
        [Load::LOAD, Load::NONE].contains(&target.usage.load[*plane])
    };
    let planes = target
        .planes()
        .filter(is_loaded)
        .map(|(aspect, plane)| (aspect, target.usage.before[plane]));
    planes.filter(|(_, layout)| *layout != Layout::UNDEFINED)
}

/// Shader objects have no pipeline to hold the blend state.
pub fn set_blending(recording: &Recording) {
    let (first_attachment, attachment_count) = (0, 1);
    let equation = crate::describe::equation_of(&BLEND);
    recording.add(cmd::SetColorBlendEnableEXT {
        first_attachment,
        attachment_count,
        p_color_blend_enables: &BLEND.blend_enable,
    });
    recording.add(cmd::SetColorBlendEquationEXT {
        first_attachment,
        attachment_count,
        p_color_blend_equations: &equation,
    });
    recording.add(cmd::SetColorWriteMaskEXT {
        first_attachment,
        attachment_count,
        p_color_write_masks: &BLEND.color_write_mask,
    });
}

/// Records one of the app's other commands, as far as it applies to the counting pass.
fn replay_for_counting(recording: &Recording, command: Command) {
    match command {
        // The app's own pipelines are never used here, and some state only suits its attachments.
        Command::BindPipeline(_)
        | Command::SetColorBlendEnableEXT(_)
        | Command::SetColorBlendEquationEXT(_)
        | Command::SetColorBlendAdvancedEXT(_)
        | Command::SetColorWriteMaskEXT(_) => {}
        Command::SetColorWriteEnableEXT(_) => recording
            .add(cmd::SetColorWriteEnableEXT { attachment_count: 1, p_color_write_enables: &1 }),
        Command::SetLogicOpEnableEXT(_) => {
            recording.add(cmd::SetLogicOpEnableEXT { logic_op_enable: 0 })
        }
        Command::NextSubpass(_) | Command::NextSubpass2(_) => {
            recording.add(cmd::NextSubpass { contents: vk::SubpassContents::INLINE })
        }
        Command::ClearAttachments(it) => {
            // SAFETY: the command is on a tape.
            for clear in unsafe { vk::slice(it.p_attachments, it.attachment_count) }
                .iter()
                .filter(|it| it.aspect_mask != Aspect::COLOR)
            {
                recording.add(cmd::ClearAttachments {
                    attachment_count: 1,
                    p_attachments: clear,
                    ..*it
                });
            }
        }
        _ if matches!(
            role(command),
            Role::State | Role::BeginConditional | Role::EndConditional
        ) =>
        {
            recording.replay(command)
        }
        _ => {}
    }
}

impl Runner<'_, '_> {
    pub fn count_fragments(
        self,
        variant: &Variant,
        counted: &[Range<u32>],
    ) -> Result<Vec<Result<Data, String>>, String> {
        let choices = self.choices(variant, true)?;
        let (pass, targets) = self
            .count_pass
            .zip(self.targets)
            .ok_or("no pipeline has been built to count fragments")?;
        if let Some((_, depth)) = pass.depth_target(targets)
            && loaded_planes(depth).next().is_some()
            && !depth.view.image.usage.contains(vk::ImageUsageFlags::TRANSFER_SRC)
        {
            return Err("it loads a depth attachment that cannot be copied".to_owned());
        }
        let (driver, reads) = (
            self.work.driver.clone(),
            Reads::plan(self.work, vec![Ok(Source::scratch(&pass.counts))])?,
        );
        self.work.run(|recording| {
            pass.prepare(&driver, recording, targets);
            let other = |command: Command| replay_for_counting(recording, command);
            self.replay.set_state(recording, other);
            pass.begin(recording, targets);
            self.replay.play(recording, &choices, other, |index, draw| {
                let weight = f32::from(counted.iter().any(|range| range.contains(&(index as u32))));
                recording.add(cmd::SetBlendConstants { blend_constants: &[weight; 4] });
                draw();
            });
            pass.end(recording);
            self.replay.end_condition(recording);
            reads.record(recording);
            self.saved.restore_storage(recording);
        })?;
        reads.collect()
    }
}
