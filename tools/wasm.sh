# shellcheck shell=bash
# How the scripts build for wasm32. They set `root` to the project's folder first.

target=${CARGO_TARGET_DIR:-${root:?}/target}

# usage: build_wasm CARGO_ARGUMENTS...
build_wasm() {
  CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS='-C target-feature=+simd128' \
    cargo build --manifest-path "$root/Cargo.toml" --locked --profile web --target wasm32-unknown-unknown "$@"
}

# Writes a module and its JavaScript. The tool has to be of the library's version, so it is built into the target folder.
# usage: bind_wasm MODULE FOLDER
bind_wasm() {
  local library
  library=$(cargo pkgid --manifest-path "$root/Cargo.toml" wasm-bindgen)
  CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS=fallback \
    cargo install --quiet --root "$target/tools" "wasm-bindgen-cli@${library##*@}" --bin wasm-bindgen
  "$target/tools/bin/wasm-bindgen" --target web --no-typescript --remove-name-section \
    --out-dir "$2" "$target/wasm32-unknown-unknown/web/$1"
}
