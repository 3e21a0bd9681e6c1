//! Shaders that come by other ways than a module in a whole pipeline, and other stages.

use vk::GraphicsPipelineLibraryFlagsEXT as Parts;

use super::passes::open_with_dynamic_rendering;
use crate::kit::*;

unsafe fn open_with_libraries() -> Result<Gpu> {
    let mut feature = vk::PhysicalDeviceGraphicsPipelineLibraryFeaturesEXT::default()
        .graphics_pipeline_library(true);
    let needs = needs().extension(khr::pipeline_library::NAME);
    open_with_dynamic_rendering(
        needs.extension(ext::graphics_pipeline_library::NAME).feature(&mut feature),
    )
}

/// The code is chained to each stage, and no module is ever made.
pub unsafe fn inline_shader_code() -> Result<()> {
    let gpu = open_with_libraries()?;
    let image = gpu.image("canvas", ImageSpec::color())?;
    let pass = gpu.pass(&[image.loaded()])?;
    let code = [spirv(Shaders::VERTEX, TILE_VERTEX)?, spirv(Shaders::FRAGMENT, TILE_FRAGMENT)?];
    let [mut vertex, mut fragment] =
        code.each_ref().map(|code| vk::ShaderModuleCreateInfo::default().code(code));
    let stage = vk::PipelineShaderStageCreateInfo::default().name(c"main");
    let stages = [
        stage.stage(Shaders::VERTEX).push_next(&mut vertex),
        stage.stage(Shaders::FRAGMENT).push_next(&mut fragment),
    ];
    let pipeline =
        gpu.pipeline_with(Graphics { vertex: "", fragment: "", ..pass.tiles() }, |info| {
            (info.stage_count, info.p_stages) = (2, stages.as_ptr().cast());
        })?;
    let scene = Scene { image, pass, pipeline };
    gpu.run(|cmd, _| gpu.draw_scene(cmd, &scene, &[0, 1, 2]))
}

/// Four libraries for dynamic rendering, linked with no state of the pipeline's own.
pub unsafe fn pipeline_libraries() -> Result<()> {
    let gpu = open_with_libraries()?;
    let canvas = gpu.image("canvas", ImageSpec::color())?;
    let handle = gpu.own(gpu.unowned_layout(&[])?, Device::destroy_pipeline_layout);
    let layout = Layout { handle, ..Default::default() };
    let library = |parts, vertex, fragment| -> Result<_> {
        let mut parts = vk::GraphicsPipelineLibraryCreateInfoEXT::default().flags(parts);
        let graphics = Graphics { layout, vertex, fragment, ..Default::default() };
        let library = gpu.pipeline_with(graphics, |info| {
            info.flags = vk::PipelineCreateFlags::LIBRARY_KHR;
            // Only this part has a use for the attachment formats.
            if parts.flags == Parts::FRAGMENT_OUTPUT_INTERFACE {
                parts.p_next = info.p_next.cast_mut();
            }
            info.p_next = (&raw const parts).cast();
        });
        Ok(library?.handle)
    };
    let libraries = [
        library(Parts::VERTEX_INPUT_INTERFACE, "", "")?,
        library(Parts::PRE_RASTERIZATION_SHADERS, TILE_VERTEX, "")?,
        library(Parts::FRAGMENT_SHADER, "", TILE_FRAGMENT)?,
        library(Parts::FRAGMENT_OUTPUT_INTERFACE, "", "")?,
    ];
    let mut libraries = vk::PipelineLibraryCreateInfoKHR::default().libraries(&libraries);
    let info = vk::GraphicsPipelineCreateInfo::default().layout(handle).push_next(&mut libraries);
    let linked = gpu.create_graphics_pipelines(Default::default(), &[info], None);
    let pipeline = gpu.adopt(linked, &[], vk::PipelineBindPoint::GRAPHICS, layout)?;
    gpu.run(|cmd, _| {
        gpu.bind(cmd, pipeline);
        gpu.in_rendering(cmd, &canvas, Default::default(), || gpu.draw_tiles(cmd, &[0, 1, 2]));
    })
}

pub unsafe fn shader_objects() -> Result<()> {
    let mut feature = vk::PhysicalDeviceShaderObjectFeaturesEXT::default().shader_object(true);
    let gpu = open_with_dynamic_rendering(
        needs().extension(ext::shader_object::NAME).feature(&mut feature),
    )?;
    let objects = gpu.functions(ext::shader_object::Device::new);
    let canvas = gpu.image("canvas", ImageSpec::color())?;
    let code = [spirv(Shaders::VERTEX, TILE_VERTEX)?, spirv(Shaders::FRAGMENT, TILE_FRAGMENT)?];
    let shader =
        vk::ShaderCreateInfoEXT::default().code_type(vk::ShaderCodeTypeEXT::SPIRV).name(c"main");
    let infos = [
        shader.stage(Shaders::VERTEX).next_stage(Shaders::FRAGMENT).code(cast_slice(&code[0])),
        shader.stage(Shaders::FRAGMENT).code(cast_slice(&code[1])),
    ];
    let shaders = objects.create_shaders(&infos, None).map_err(|(_, error)| error)?;
    let (owner, owned) = (objects.clone(), shaders.clone());
    gpu.on_drop(move |_| owned.into_iter().for_each(|shader| owner.destroy_shader(shader, None)));
    let one = vk::BlendFactor::ONE;
    let add = vk::ColorBlendEquationEXT::default()
        .src_color_blend_factor(one)
        .dst_color_blend_factor(one);
    gpu.run(|cmd, _| {
        objects.cmd_bind_shaders(cmd, &[Shaders::VERTEX, Shaders::FRAGMENT], &shaders);
        objects.cmd_set_vertex_input(cmd, &[], &[]);
        objects.cmd_set_primitive_topology(cmd, vk::PrimitiveTopology::TRIANGLE_LIST);
        objects.cmd_set_primitive_restart_enable(cmd, false);
        objects.cmd_set_viewport_with_count(cmd, &[VIEWPORT]);
        objects.cmd_set_scissor_with_count(cmd, &[AREA]);
        objects.cmd_set_rasterizer_discard_enable(cmd, false);
        objects.cmd_set_polygon_mode(cmd, vk::PolygonMode::FILL);
        objects.cmd_set_cull_mode(cmd, vk::CullModeFlags::NONE);
        objects.cmd_set_front_face(cmd, vk::FrontFace::COUNTER_CLOCKWISE);
        objects.cmd_set_rasterization_samples(cmd, vk::SampleCountFlags::TYPE_1);
        objects.cmd_set_sample_mask(cmd, vk::SampleCountFlags::TYPE_1, &[!0]);
        objects.cmd_set_alpha_to_coverage_enable(cmd, false);
        objects.cmd_set_depth_test_enable(cmd, false);
        objects.cmd_set_depth_write_enable(cmd, false);
        objects.cmd_set_depth_bias_enable(cmd, false);
        objects.cmd_set_stencil_test_enable(cmd, false);
        objects.cmd_set_color_blend_enable(cmd, 0, &[vk::TRUE]);
        objects.cmd_set_color_blend_equation(
            cmd,
            0,
            &[add.src_alpha_blend_factor(one).dst_alpha_blend_factor(one)],
        );
        objects.cmd_set_color_write_mask(cmd, 0, &[vk::ColorComponentFlags::RGBA]);
        gpu.in_rendering(cmd, &canvas, Default::default(), || gpu.draw_tiles(cmd, &[0, 1, 2]));
    })
}

/// Workgroup `n` makes tile `n`: one draw of one group, and one of three.
pub unsafe fn mesh_shader() -> Result<()> {
    let gpu = needs()
        .extension(ext::mesh_shader::NAME)
        .feature(&mut vk::PhysicalDeviceMeshShaderFeaturesEXT::default().mesh_shader(true))
        .open()?;
    let functions = gpu.functions(ext::mesh_shader::Device::new);
    let vertex = "
        #extension GL_EXT_mesh_shader : require
        layout(local_size_x = 1) in;
        layout(triangles, max_vertices = 6, max_primitives = 2) out;
        layout(location = 0) flat out vec4 color[];
        void main() {
            SetMeshOutputsEXT(6, 2);
            for (int vertex = 0; vertex < 6; vertex++) {
                gl_MeshVerticesEXT[vertex].gl_Position = tile_corner(int(gl_WorkGroupID.x), vertex);
                color[vertex] = tile_color(int(gl_WorkGroupID.x));
            }
            gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
            gl_PrimitiveTriangleIndicesEXT[1] = uvec3(3, 4, 5);
        }";
    let scene =
        gpu.scene_of(Graphics { first_stage: Shaders::MESH_EXT, vertex, ..Default::default() })?;
    gpu.run(|cmd, _| {
        gpu.in_scene(cmd, &scene, || {
            functions.cmd_draw_mesh_tasks(cmd, 1, 1, 1);
            functions.cmd_draw_mesh_tasks(cmd, 3, 1, 1);
        });
    })
}
