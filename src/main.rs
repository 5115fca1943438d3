fn main() -> std::process::ExitCode {
    marginal::cli::main()
}
