//! A temporary folder to run the program in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// The absolute path of a file in the repository, such as `datasets/servo.csv`.
pub fn repo_file(path: &str) -> String {
    format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"))
}

pub struct Output {
    pub stdout: String,
    pub stderr: String,
}

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, with any folders that lead to it.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// Copies the files of a folder of the repository.
    pub fn copy_folder(&self, from: &str, to: &str) {
        for entry in fs::read_dir(repo_file(from)).unwrap().map(Result::unwrap) {
            self.write(
                &format!("{to}/{}", entry.file_name().display()),
                fs::read(entry.path()).unwrap(),
            );
        }
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// The program, ready to start in this folder.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_secateur"));
        command.args(args).current_dir(self.0.path());
        command
    }

    /// Runs the program, which must succeed.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> Output {
        let (code, output) = self.run(args);
        assert_eq!(code, Some(0), "{args:?} failed:\n{}", output.stderr);
        output
    }

    /// Runs the program, which must refuse without a panic, and returns its message.
    #[track_caller]
    pub fn fails(&self, args: &[&str]) -> String {
        let (code, Output { stdout, stderr }) = self.run(args);
        assert!(matches!(code, Some(1 | 2)), "{args:?} ended with {code:?}:\n{stdout}\n{stderr}");
        stderr
    }

    fn run(&self, args: &[&str]) -> (Option<i32>, Output) {
        let output = self.command(args).output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        (output.status.code(), Output { stdout, stderr })
    }
}
