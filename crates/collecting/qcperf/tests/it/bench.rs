//! A folder in which C is built and run, and which stands in for `/proc` and `/sys`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

pub struct Bench(TempDir);

pub struct Printed {
    pub out: String,
    pub error: String,
}

/// Where Cargo has put the libraries.
pub fn libraries() -> PathBuf {
    env::current_exe().unwrap().parent().unwrap().to_owned()
}

#[track_caller]
pub fn run(command: &mut Command) -> Printed {
    let output = command.output().unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
    let [out, error] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success(), "{command:?}: {}\n{out}\n{error}", output.status);
    Printed { out, error }
}

impl Bench {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let bench = Self(tempfile::tempdir().unwrap());
        for (path, text) in files {
            let path = bench.0.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        bench
    }

    pub fn compile(&self, source: &str, output: &str, before: &[&str], after: &[&str]) {
        let mut compiler = Command::new("cc");
        compiler.args(["-g", "-Wall", "-Wextra", "-Werror", "-pedantic", "-pthread"]).args(before);
        compiler.arg("-I").arg(Path::new(CRATE).join("include"));
        compiler.arg(Path::new(CRATE).join("tests/c").join(source));
        compiler.arg("-L").arg(libraries()).args(after);
        run(compiler.arg("-o").arg(self.0.path().join(output)));
    }

    /// Under valgrind, for which memory that is still held at the end is an error too.
    pub fn program(&self, name: &str) -> Command {
        let mut valgrind = Command::new("valgrind");
        valgrind.args(["-q", "--error-exitcode=9", "--leak-check=full", "--fair-sched=yes"]);
        valgrind.args(["--errors-for-leak-kinds=all", "--show-leak-kinds=all"]);
        valgrind.arg(self.0.path().join(name)).env("DRAWSCOPE_SYSTEM_ROOT", self.0.path());
        valgrind.env("LD_LIBRARY_PATH", env::join_paths([self.0.path(), &libraries()]).unwrap());
        valgrind
    }

    pub fn show(&self, backend_id: u8) -> Command {
        self.compile("show.c", "show", &[], &["-lqcperfCore"]);
        let mut show = self.program("show");
        show.arg(backend_id.to_string());
        show
    }
}
