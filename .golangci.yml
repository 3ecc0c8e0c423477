version: "2"

run:
  timeout: 20m
  tests: true

linters:
  default: standard
  enable:
    - asasalint
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - exptostd
    - gocheckcompilerdirectives
    - gocritic
    - godox
    - gosec
    - intrange
    - makezero
    - mirror
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - predeclared
    - reassign
    - revive
    - sloglint
    - thelper
    - tparallel
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    # The order of the packages within internal/ is checked by cmd/hookledger/imports_test.go.
    depguard:
      rules:
        everywhere:
          deny:
            - { pkg: log$, desc: use log/slog }
            - { pkg: math/rand$, desc: use math/rand/v2 or crypto/rand }
        internal:
          files: ["**/internal/**"]
          deny:
            - { pkg: github.com/labstack/echo, desc: internal packages know no transport }
            - { pkg: github.com/a-h/templ, desc: internal packages render nothing }
        views:
          files: ["**/views/**"]
          deny:
            - { pkg: github.com/labstack/echo, desc: views render what they are given }
            - { pkg: github.com/jackc/pgx, desc: views render what they are given }
    errcheck:
      exclude-functions:
        # Deferred, it only reports that the transaction has already ended.
        - (github.com/jackc/pgx/v5.Tx).Rollback
    gosec:
      excludes:
        - G104 # errcheck's job.
        - G115 # Integer conversions: hashes are stored as signed integers by design.
        - G204 # Running PostgreSQL's programs from a path that was looked up is the point.
        - G304 # So is reading the files that the operator names.
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,testing.TB" }]
        - name: context-keys-type
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: file-length-limit
          arguments: [{ max: 400 }]
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: time-equal
        - name: time-naming
        - name: unreachable-code
        - name: use-any
        - name: var-declaration
        - name: var-naming
    thelper:
      test: { begin: false }
      tb: { name: false, begin: false }
  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
      # Tests hold made-up secrets, seed their random numbers and call the servers that they started.
      - path: _test\.go
        linters: [gosec]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/hookledger/hookledger]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
