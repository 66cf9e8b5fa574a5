#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // Huge pages make page faults rare, but cost several megabytes for each thread.
    #[cfg(target_os = "linux")]
    if std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 4) {
        let _ = rustix::thread::disable_transparent_huge_pages(true);
    }
    rotom_build::run_command_line()
}
