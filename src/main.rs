fn main() -> std::process::ExitCode {
    marginal::main()
}
