//! Generates the protocol's types. `protox` reads the .proto files, so `protoc` is not needed.

const PROTO: &str = "../../proto";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo:rerun-if-changed={PROTO}");
    let files = protox::compile(["crazy8_sdk/v1/bot.proto"], [PROTO])?;
    tonic_prost_build::configure()
        .build_client(false)
        .compile_fds(files)?;
    Ok(())
}
