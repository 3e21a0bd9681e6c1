//! `cargo xtask dist`

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::process;

/// Android's name for each, Rust's, and the NDK's.
const ANDROID_ABIS: [(&str, &str, &str); 2] = [
    ("arm64-v8a", "aarch64-linux-android", "aarch64-linux-android"),
    ("armeabi-v7a", "armv7-linux-androideabi", "armv7a-linux-androideabi"),
];
/// The first with layers that settings can switch on.
const ANDROID_API: u32 = 28;
/// Each package, the file that it builds, and that file's name on a device.
const ANDROID_FILES: [(&str, &str, &str); 4] = [
    ("drawscope-layer-vulkan", "libdrawscope_layer_vulkan.so", "libVkLayer_drawscope.so"),
    ("drawscope-layer-gles", "libdrawscope_layer_gles.so", "libdrawscope_layer_gles.so"),
    ("drawscope-runner", "drawscope-runner", "drawscope-runner"),
    ("drawscope-qcperf", "libqcperfCore.so", "libqcperfCore.so"),
];

/// Build what a release ships, in target/dist
#[derive(clap::Args)]
pub struct Args {
    /// `android` needs the NDK, and goes into each archive made after it. Others need that
    /// system's C and C++ compilers [default: this machine's]
    #[arg(value_enum)]
    platforms: Vec<Platform>,
    /// Build without optimisation, to try the packing
    #[arg(long)]
    debug: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
enum Platform {
    Android,
    LinuxX64,
    LinuxArm64,
    WindowsX64,
    WindowsArm64,
}

pub fn run(mut args: Args) -> Result<()> {
    if args.platforms.is_empty() {
        args.platforms.push(match (cfg!(windows), cfg!(target_arch = "aarch64")) {
            (false, false) => Platform::LinuxX64,
            (false, true) => Platform::LinuxArm64,
            (true, false) => Platform::WindowsX64,
            (true, true) => Platform::WindowsArm64,
        });
    }
    args.platforms.sort();
    let target = process::root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
    let dist = Dist { folder: target.join("dist"), target, is_debug: args.debug };
    for platform in args.platforms {
        match platform {
            Platform::Android => dist.android(),
            Platform::LinuxX64 => dist.archive("linux-x64", "x86_64-unknown-linux-gnu"),
            Platform::LinuxArm64 => dist.archive("linux-arm64", "aarch64-unknown-linux-gnu"),
            Platform::WindowsX64 => dist.archive("windows-x64", "x86_64-pc-windows-msvc"),
            Platform::WindowsArm64 => dist.archive("windows-arm64", "aarch64-pc-windows-msvc"),
        }?;
    }
    Ok(())
}

struct Dist {
    target: PathBuf,
    folder: PathBuf,
    is_debug: bool,
}

impl Dist {
    fn android(&self) -> Result<()> {
        let compilers = ndk_compilers()?;
        for (abi, triple, ndk_triple) in ANDROID_ABIS {
            let ending = if cfg!(windows) { ".cmd" } else { "" };
            let clang = compilers.join(format!("{ndk_triple}{ANDROID_API}-clang{ending}"));
            ensure!(clang.is_file(), "the NDK has no {}: use r25 or later", clang.display());
            let setting =
                |key| format!("CARGO_TARGET_{}_{key}", triple.to_uppercase().replace('-', "_"));
            let mut cargo = process::cargo();
            cargo.env(setting("LINKER"), &clang).env(format!("CC_{triple}"), &clang);
            cargo.env(format!("AR_{triple}"), compilers.join("llvm-ar"));
            // A device with 16 KB pages loads no library that is aligned to less.
            cargo.env(setting("RUSTFLAGS"), "-C link-arg=-Wl,-z,max-page-size=16384");
            let built = self.build(cargo, triple, &ANDROID_FILES.map(|file| file.0))?;
            for (_, file, name) in ANDROID_FILES {
                copy(&built.join(file), &self.folder.join("android").join(abi).join(name))?;
            }
        }
        println!("{}", self.folder.join("android").display());
        Ok(())
    }

    fn archive(&self, platform: &str, triple: &str) -> Result<()> {
        // One at a time, so that the library gets none of the program's features.
        self.build(process::cargo(), triple, &["drawscope"])?;
        let built = self.build(process::cargo(), triple, &["drawscope-qcperf"])?;
        let (program, libraries, ending) = match triple.contains("windows") {
            true => (
                "drawscope.exe",
                &["qcperfCore.dll", "qcperfCore.dll.lib", "qcperfCore.lib"][..],
                "zip",
            ),
            false => ("drawscope", &["libqcperfCore.so", "libqcperfCore.a"][..], "tar.gz"),
        };
        let name = format!("drawscope-{}-{platform}", env!("CARGO_PKG_VERSION"));
        let folder = self.folder.join(&name);
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        copy(&built.join(program), &folder.join(program))?;
        for library in libraries {
            copy(&built.join(library), &folder.join("lib").join(library))?;
        }
        copy(&process::root().join("crates/collecting/qcperf/include"), &folder.join("include"))?;
        for document in ["README.md", "ARCHITECTURE.md", "LICENSE", "docs"] {
            copy(&process::root().join(document), &folder.join(document))?;
        }
        match self.folder.join("android") {
            android if android.is_dir() => copy(&android, &folder.join("android"))?,
            _ => eprintln!(
                "note: {name} has no Android files: `cargo xtask dist android` makes them"
            ),
        }
        let archive = format!("{name}.{ending}");
        process::run(
            Command::new("tar").args(["-acf", &archive, &name]).current_dir(&self.folder),
        )?;
        println!("{}", self.folder.join(archive).display());
        Ok(())
    }

    /// Gives the folder with the results.
    fn build(&self, mut cargo: Command, triple: &str, packages: &[&str]) -> Result<PathBuf> {
        let (profile, folder) =
            if self.is_debug { ("dev", "debug") } else { ("release", "release") };
        // A developer's shortcuts would embed old parts, and these flags would oust ours.
        for part in ["VULKAN_LAYER", "GLES_LAYER", "UI"] {
            cargo.env_remove(format!("DRAWSCOPE_PREBUILT_{part}"));
        }
        cargo.env_remove("RUSTFLAGS").env_remove("CARGO_ENCODED_RUSTFLAGS");
        cargo.args(["build", "--locked", "--profile", profile, "--target", triple]);
        cargo.args(packages.iter().flat_map(|package| ["--package", package]));
        process::run(&mut cargo).with_context(|| {
            format!("if Rust lacks the target, run `rustup target add {triple}`")
        })?;
        Ok(self.target.join(triple).join(folder))
    }
}

fn ndk_compilers() -> Result<PathBuf> {
    let ndk = ["ANDROID_NDK_HOME", "ANDROID_NDK_ROOT"].into_iter().find_map(env::var_os).context(
        "install the Android NDK, r25 or later, and name its folder in ANDROID_NDK_HOME",
    )?;
    let host = if cfg!(target_os = "macos") { "darwin" } else { env::consts::OS };
    Ok(Path::new(&ndk).join(format!("toolchains/llvm/prebuilt/{host}-x86_64/bin")))
}

/// A file, or a folder with all that is in it.
fn copy(from: &Path, to: &Path) -> Result<()> {
    if from.is_dir() {
        return fs::read_dir(from)?.try_for_each(|entry| {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(&name))
        });
    }
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::copy(from, to).map(drop).with_context(|| format!("cannot copy {}", from.display()))
}
