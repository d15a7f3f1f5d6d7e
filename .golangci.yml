version: "2"

run:
  tests: true
  timeout: 10m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    # Imports run one way: cmd, proxy, replay, index, and last the shared packages in internal.
    depguard:
      rules:
        replay:
          files: ["${base-path}/replay/**", "!$test"]
          deny:
            - { pkg: revenant/proxy, desc: the proxy lies above replay }
            - { pkg: revenant/internal/source, desc: replay knows captures and not their sources }
            - { pkg: revenant/internal/rows, desc: replay gets captures from a view }
        index:
          files: ["${base-path}/index/**", "!$test"]
          deny:
            - { pkg: revenant/proxy, desc: the proxy lies above the index }
            - { pkg: revenant/replay, desc: replay lies above the index }
            - { pkg: revenant/internal/export, desc: exporting lies above the index }
            - { pkg: revenant/internal/dedup, desc: deduplication lies above the index }
            - { pkg: revenant/internal/recovery, desc: recovery lies above the index }
        parts-of-the-index:
          files: ["${base-path}/index/*/**", "!$test"]
          deny:
            - { pkg: revenant/index$, desc: no part of the index points back at Archive }
        readers-of-a-view:
          files: ["${base-path}/index/internal/{resolve,search,report}/**", "!$test"]
          deny:
            - { pkg: revenant/index/internal/captures, desc: only a view may turn a stored row into a capture }
        shared:
          files: ["${base-path}/internal/**", "!${base-path}/internal/testkit/**", "!$test"]
          deny:
            - { pkg: revenant/proxy, desc: shared packages lie below the server }
            - { pkg: revenant/replay, desc: shared packages lie below the server }
        shared-with-the-index:
          files: ["${base-path}/internal/**", "!${base-path}/internal/{testkit,export,dedup}/**", "!$test"]
          deny:
            - { pkg: revenant/index$, desc: the index imports these packages }
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
