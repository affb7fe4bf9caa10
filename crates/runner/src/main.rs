//! The `secateur` program.

fn main() -> std::process::ExitCode {
    secateur::main(std::env::args_os()).into()
}
