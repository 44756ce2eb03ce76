//! The command `kumquat`.

mod allocator;

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    allocator::prepare();
    kumquat::cli::exit_code(std::env::args_os().collect()).into()
}
