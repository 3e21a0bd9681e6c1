//! The measuring plan against simulated GPUs, whose true costs are known. Every test is seeded.

mod experiments;
mod passes;
mod simulation;
