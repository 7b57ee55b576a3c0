fn main() -> std::process::ExitCode {
    gatelint::run()
}
