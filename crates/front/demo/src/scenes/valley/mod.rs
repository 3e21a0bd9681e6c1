//! A frame of a mobile game: a village by a lake at sunset.

mod camera;
mod figures;
mod font;
mod hud;
mod land;
mod models;
mod particles;
mod planted;
mod post;
mod props;
mod stage;
mod textures;

use anyhow::Result;

use self::{figures::Figures, particles::Particles, planted::Planted, post::Post, stage::Stage};
use super::{Output, Scene};
use crate::{
    category::{Category, Problem},
    gpu::{Draw, Frame, Gpu, Image, Step},
};

pub struct Valley {
    stage: Stage,
    figures: Figures,
    sky: Draw,
    particles: Particles,
    planted: Planted,
    post: Post,
    hud: Step,
}

impl Valley {
    pub fn new(
        gpu: &Gpu,
        size: Option<[u32; 2]>,
        load: &dyn Fn(Problem) -> f32,
        problems: &[Problem],
    ) -> Result<Self> {
        let size = size.unwrap_or(if gpu.is_cpu { [960, 540] } else { [1920, 1080] });
        let mut stage = Stage::new(gpu, size)?;
        // Roughly front to back, as a game sorts them.
        let figures = Figures::add(gpu, &mut stage)?;
        props::add(gpu, &mut stage)?;
        land::add(gpu, &mut stage)?;
        let planted = Planted::new(gpu, &mut stage, load, problems)?;
        let post = Post::new(gpu, stage.main.output)?;
        Ok(Self {
            sky: land::sky(gpu, &stage)?,
            particles: Particles::new(gpu, &stage)?,
            hud: hud::pass(gpu, post.picture)?,
            stage,
            figures,
            planted,
            post,
        })
    }
}

impl Scene for Valley {
    fn frame(&self, problems: &[Problem]) -> Frame {
        let planted = |problem| self.planted.draw(problem, problems.contains(&problem));
        let mut draws = self.stage.solids.clone();
        // After the small props. First in the pass, a GPU hides its cost behind the clear.
        let terrain = draws.iter().take_while(|draw| draw.category != Category::Terrain).count();
        draws.insert(terrain, planted(Problem::Geometry));
        // The stones follow the lake, so that neither problem's cost depends on the other.
        draws.extend([planted(Problem::Shader), planted(Problem::Texture)]);
        draws.extend([self.sky.clone(), planted(Problem::Overdraw)]);
        draws.extend_from_slice(&self.particles.draws);

        let mut steps =
            vec![Step::Pass { target: self.stage.shadow, draws: self.stage.casters.clone() }];
        steps.extend_from_slice(&self.particles.steps);
        steps.push(Step::Pass { target: self.stage.main, draws });
        steps.extend_from_slice(&self.post.steps);
        steps.push(self.hud.clone());
        Frame { steps }
    }

    fn set_time(&self, gpu: &Gpu, seconds: f32) -> Result<()> {
        let picture = self.picture();
        let aspect = picture.width as f32 / picture.height as f32;
        gpu.write(self.stage.world, &[camera::World::at(seconds, aspect)])?;
        self.figures.pose(gpu, seconds)
    }

    fn picture(&self) -> Image {
        self.post.picture
    }

    fn outputs(&self) -> Vec<(&'static str, Output)> {
        let mut outputs = vec![
            ("Shadow map", Output::Image(self.stage.shadow.output)),
            ("Scene colour", Output::Image(self.stage.main.output)),
        ];
        outputs.extend(self.particles.outputs);
        outputs.extend_from_slice(&self.post.outputs);
        outputs
    }
}
