//! The camera and the lights.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4, vec3};

pub const EYE: Vec3 = vec3(0.0, 6.4, 23.0);
/// On the ground.
pub const CAMPFIRE: Vec3 = vec3(2.2, 1.0, 8.5);
const FIELD_OF_VIEW: f32 = 0.8;

/// The uniform block of `world.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct World {
    view_projection: Mat4,
    light_projection: Mat4,
    eye: Vec4,
    forward: Vec4,
    right: Vec4,
    down: Vec4,
    to_light: Vec4,
    campfire: Vec4,
}

impl World {
    pub fn at(seconds: f32, aspect: f32) -> Self {
        // Vulkan's y runs down the screen.
        let flip = Mat4::from_scale(vec3(1.0, -1.0, 1.0));
        let eye = EYE + Vec3::X * (seconds * 0.3).sin();
        let forward = (vec3(0.0, 3.4, -10.0) - eye).normalize();
        let right = forward.cross(Vec3::Y).normalize();
        let reach = (FIELD_OF_VIEW / 2.0).tan();
        // Higher and further to the side than the sun in the sky, so that not everything is backlit.
        let to_light = vec3(-0.8, 0.46, -0.32).normalize();
        let light_view = Mat4::look_to_rh(vec3(4.0, 2.0, -6.0), -to_light, Vec3::Y);
        let light_box = Mat4::orthographic_rh(-34.0, 34.0, -21.0, 24.0, -60.0, 60.0);
        Self {
            view_projection: flip
                * Mat4::perspective_rh(FIELD_OF_VIEW, aspect, 1.0, 400.0)
                * Mat4::look_to_rh(eye, forward, Vec3::Y),
            light_projection: flip * light_box * light_view,
            eye: eye.extend(seconds),
            forward: forward.extend(0.0),
            right: (right * reach * aspect).extend(0.0),
            down: (forward.cross(right) * reach).extend(0.0),
            to_light: to_light.extend(0.0),
            campfire: (CAMPFIRE + Vec3::Y).extend(13.0 + 1.5 * (seconds * 11.0).sin()),
        }
    }
}
