version: "2"
run:
  build-tags: [interop, cluster]
linters:
  enable: [errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam]
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
  exclusions:
    rules:
      # Deferred calls close what was only read, or clean up. Outputs are committed by checked calls.
      - linters: [errcheck]
        source: 'defer .*\.(Close|RemoveAll)\('
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
