//! The `secateur` program.

fn main() -> std::process::ExitCode {
    // A decoder's panic on a damaged file becomes an error, which says all that is needed.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !secateur_table::is_decoding() {
            report(panic);
        }
    }));
    secateur::main(std::env::args_os()).into()
}
