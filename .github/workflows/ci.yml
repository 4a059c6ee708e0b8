name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt && rustup default 1.95
      - uses: actions/cache@v4
        with:
          path: ~/.cache/tercio-ci/target
          key: linux-${{ hashFiles('Cargo.lock') }}
      - run: .ci/run

  platforms:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: .ci/platforms

  web:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --component clippy && rustup default 1.95
      - run: .ci/web page
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: screenshots
          path: page/screenshots
      - uses: actions/upload-pages-artifact@v3
        with:
          path: page/site

  pages:
    if: github.ref == 'refs/heads/main'
    needs: web
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4

  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo test --locked --release --example same_bits
      - run: cargo run --locked --release -- sim corridor
      - name: Pack the program
        if: github.ref_type == 'tag'
        run: |
          name=tercio-$GITHUB_REF_NAME-$RUNNER_OS-$RUNNER_ARCH
          mkdir "$name" archives
          cp -R README.md CHANGELOG.md LICENSE-* docs "$name"
          if [[ $RUNNER_OS == Windows ]]; then
            cp target/release/tercio.exe "$name"
            7z a "archives/$name.zip" "$name"
          else
            cp target/release/tercio "$name"
            tar czf "archives/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v4
        if: github.ref_type == 'tag'
        with:
          name: archive-${{ matrix.os }}
          path: archives

  release:
    if: github.ref_type == 'tag'
    needs: [linux, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: archive-*
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" tercio-* --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
