# To try it: goreleaser release --snapshot --clean
version: 2
builds:
  - main: ./cmd/minikube-api
    env: [CGO_ENABLED=0] # With cgo, kustomize's support for plugins keeps every symbol in the program.
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    ignore: [{goos: windows, goarch: arm64}]
    flags: [-trimpath]
    ldflags: [-s] # The version comes from the build information, as it does under go install.
    gcflags: [all=-dwarf=false]
    mod_timestamp: "{{ .CommitTimestamp }}"
archives:
  - format_overrides: [{goos: windows, formats: [zip]}]
checksum:
  name_template: checksums.txt
changelog:
  disable: true
