//! The picture that most cases draw, simple enough for a test to work out every pixel.
//!
//! Tile `n`, from 0 to 6, covers `8n <= x < 8n + 16` and `y < 8n + 8` at depth `(n + 1) / 16`, so
//! it overlaps its neighbours. It adds `(n + 1, 2, 8 - n, 1)` to an 8-bit target that is never
//! cleared. Vertices `6n` to `6n + 5` make it, and each further instance makes the next tile.

use super::*;

pub const SIZE: u32 = 64;
pub const AREA: vk::Rect2D = vk::Rect2D {
    offset: vk::Offset2D { x: 0, y: 0 },
    extent: vk::Extent2D { width: SIZE, height: SIZE },
};
pub const VIEWPORT: vk::Viewport = vk::Viewport {
    x: 0.0,
    y: 0.0,
    width: SIZE as f32,
    height: SIZE as f32,
    min_depth: 0.0,
    max_depth: 1.0,
};

pub const TILE_FUNCTIONS: &str = "
    vec4 from_pixels(vec2 pixel, float depth) { return vec4(pixel / 32 - 1, depth, 1); }
    vec4 tile_color(int n) { return vec4(n + 1, 2, 8 - n, 1) / 255; }
    vec4 tile_corner(int n, int vertex) {
        ivec2 corner = ivec2(0x1a >> vertex, 0x34 >> vertex) & 1;
        return from_pixels(vec2(8 * n, 0) + corner * vec2(16, 8 * n + 8), (n + 1) / 16.0);
    }";

pub const TILE_VERTEX: &str = "
    layout(location = 0) flat out vec4 color;
    void main() {
        int n = gl_VertexIndex / 6 + gl_InstanceIndex;
        gl_Position = tile_corner(n, gl_VertexIndex % 6);
        color = tile_color(n);
    }";

pub const TILE_FRAGMENT: &str = "
    layout(location = 0) flat in vec4 color;
    layout(location = 0) out vec4 result;
    void main() { result = color; }";

/// A vertex shader whose one triangle covers the target.
pub const WHOLE_TARGET: &str = "
    void main() { gl_Position = from_pixels(128 * (ivec2(gl_VertexIndex, gl_VertexIndex / 2) & 1), 0); }";

/// A fragment shader that adds `extra` to the tile's colour. `uv` spans 16 pixels.
pub fn shade(declarations: &str, extra: &str) -> String {
    format!(
        "{declarations}
        layout(location = 0) flat in vec4 color;
        layout(location = 0) out vec4 result;
        void main() {{ vec2 uv = gl_FragCoord.xy / 16; result = color + {extra}; }}"
    )
}

pub struct Scene {
    pub image: Image,
    pub pass: Pass,
    pub pipeline: Pipeline,
}

impl Gpu {
    pub unsafe fn scene(&self) -> Result<Scene> {
        self.scene_of(Graphics::default())
    }

    /// An image named "canvas", a pass that loads and stores it, and a pipeline for that pass.
    pub unsafe fn scene_of(&self, graphics: Graphics<'_>) -> Result<Scene> {
        let image = self.image("canvas", ImageSpec::color())?;
        let pass = self.pass(&[image.loaded()])?;
        let pipeline = self.pipeline(Graphics { pass: pass.handle, ..graphics })?;
        Ok(Scene { image, pass, pipeline })
    }

    pub unsafe fn shaded_scene(&self, layout: Layout, fragment: &str) -> Result<Scene> {
        self.scene_of(Graphics { layout, fragment, ..Default::default() })
    }

    /// The scene's pass, with its pipeline bound.
    pub unsafe fn in_scene(&self, cmd: vk::CommandBuffer, scene: &Scene, record: impl FnOnce()) {
        self.in_pass(cmd, &scene.pass, || {
            self.bind(cmd, scene.pipeline);
            record();
        });
    }

    /// One pass, with a draw for each tile.
    pub unsafe fn draw_scene(&self, cmd: vk::CommandBuffer, scene: &Scene, tiles: &[u32]) {
        self.in_scene(cmd, scene, || self.draw_tiles(cmd, tiles));
    }

    pub unsafe fn record_scene(&self, scene: &Scene, tiles: &[u32]) -> Result<vk::CommandBuffer> {
        self.record(|cmd| self.draw_scene(cmd, scene, tiles))
    }

    pub unsafe fn draw_tiles(&self, cmd: vk::CommandBuffer, tiles: &[u32]) {
        tiles.iter().for_each(|tile| self.cmd_draw(cmd, 6, 1, 6 * tile, 0));
    }

    /// A compute pipeline whose workgroups each add 1 to all 8 values of the buffer "counters".
    pub unsafe fn counter(&self) -> Result<Pipeline> {
        let counters = self.buffer("counters", BufferUsage::STORAGE_BUFFER, &[0u32; 8])?;
        let source = "
            layout(local_size_x = 8) in;
            layout(binding = 0) buffer Counters { uint counters[]; };
            void main() { atomicAdd(counters[gl_LocalInvocationIndex], 1); }";
        self.compute(self.layout(&[Slot::storage(counters)])?, source)
    }
}
