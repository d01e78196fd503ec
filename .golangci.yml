version: "2"

run:
  tests: true

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [oneplan]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - exhaustive
    - gocritic
    - lll
    - misspell
    - modernize
    - nilerr
    - revive
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - unparam
  exclusions:
    rules:
      # The simulator repeats oned's own messages, capitals and all.
      - path: ^one/sim/
        text: "ST1005|error-strings"
  settings:
    lll:
      line-length: 120
      tab-width: 4
    errcheck:
      exclude-functions:
        # A message that cannot be shown must not stop a run; results go through checked writes.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        # These release what has only been read, or follow a commit.
        - (io.ReadCloser).Close
        - (*os.File).Close
        - (*database/sql.Conn).Close
        - (*database/sql.Rows).Close
        - (*database/sql.Tx).Rollback
        - (*github.com/gofrs/flock.Flock).Close
    exhaustive:
      default-signifies-exhaustive: true
      # Most switches over these pick a few special cases.
      ignore-types: "core\\.(Kind|Section|PowerState|ReadStatus|Phase)$|value\\.Key$|plan\\.Op$|model\\.Limit$|sim\\.vmState$"
    depguard:
      # Imports point inward. Each list is all that the package's own code may import.
      rules:
        core:
          list-mode: strict
          files: ["**/core/*.go", "**/core/value/*.go", "**/core/plan/*.go", "**/core/history/*.go", "!$test"]
          allow:
            - $gostd
            - oneplan/core$
            - oneplan/core/plan$
            - oneplan/core/value
            - oneplan/core/secret
            - github.com/agext/levenshtein
            - github.com/kballard/go-shellquote
            - golang.org/x/text/unicode/norm
        no-io-in-core:
          files: ["**/core/**", "!$test"]
          deny:
            - { pkg: os, desc: core is handed what it reads }
            - { pkg: net$, desc: core is handed what it reads }
            - { pkg: net/http, desc: core is handed what it reads }
            - { pkg: database/sql, desc: only store speaks SQL }
        kind:
          list-mode: strict
          files: ["**/core/kind/**", "!$test"]
          allow: [$gostd, oneplan/core$, oneplan/core/history, oneplan/core/plan$, oneplan/core/value, golang.org/x/text/unicode/norm]
        model:
          list-mode: strict
          files: ["**/core/model/**", "!$test"]
          allow: [$gostd, oneplan/core$, oneplan/core/plan$, oneplan/core/value, oneplan/core/secret, golang.org/x/crypto/ssh]
        # These reach a kind only through its table, so they import neither the model nor a kind's folder.
        planner:
          list-mode: strict
          files: ["**/core/planner/**", "**/core/policy/**", "!$test"]
          allow: [$gostd, oneplan/core$, oneplan/core/plan$, oneplan/core/value, oneplan/core/history, oneplan/core/kind]
        preview:
          list-mode: strict
          files: ["**/core/preview/**", "!$test"]
          allow:
            [$gostd, oneplan/core$, oneplan/core/plan$, oneplan/core/value, oneplan/core/history, oneplan/core/kind, github.com/aymanbagabas/go-udiff, github.com/charmbracelet/x/ansi]
        engine:
          list-mode: strict
          files: ["**/core/engine/**", "!$test"]
          allow:
            - $gostd
            - oneplan/core$
            - oneplan/core/history
            - oneplan/core/plan$
            - oneplan/core/value
            - oneplan/core/kind
            - oneplan/core/planfile
            - oneplan/core/planner
            - oneplan/internal/panics
            - golang.org/x/sync
        app:
          list-mode: strict
          files: ["**/core/app/**", "**/core/browse/**", "!$test"]
          allow:
            - $gostd
            - oneplan/core$
            - oneplan/core/history
            - oneplan/core/plan$
            - oneplan/core/value
            - oneplan/core/app
            - oneplan/core/capacity
            - oneplan/core/engine
            - oneplan/core/executor
            - oneplan/core/kind
            - oneplan/core/policy
            - oneplan/core/planfile
            - oneplan/core/planner
            - oneplan/core/preview
            - oneplan/core/spec
            - oneplan/internal/panics
            - github.com/charmbracelet/x/ansi
        # CSV is for quotas, and format 1 had values of VMs and groups in other forms.
        formats:
          list-mode: strict
          files: ["**/core/spec/**", "**/core/planfile/**", "!$test"]
          allow:
            - $gostd
            - oneplan/core$
            - oneplan/core/history
            - oneplan/core/plan$
            - oneplan/core/value
            - oneplan/core/kind
            - oneplan/core/model
            - oneplan/core/planner
            - oneplan/core/kinds/quota
            - oneplan/core/policy
            - oneplan/core/secret
            - oneplan/internal/textfile
            - github.com/apparentlymart/go-cidr
            - github.com/hashicorp/hcl/v2
            - github.com/zclconf/go-cty
            - github.com/google/uuid
            - golang.org/x/text/encoding
        client:
          list-mode: lax
          files: ["**/one/*.go", "!$test"]
          allow:
            [oneplan/core$, oneplan/core/plan$, oneplan/core/value, oneplan/core/model, oneplan/core/secret, oneplan/internal/panics, oneplan/internal/textfile]
          deny:
            - { pkg: oneplan, desc: the client knows only the model }
        store:
          list-mode: lax
          files: ["**/store/**", "!$test"]
          allow: [oneplan/core$, oneplan/core/plan$, oneplan/core/value, oneplan/core/history, oneplan/core/planfile, oneplan/core/secret]
          deny:
            - { pkg: oneplan, desc: the store knows only plans and runs }
        api:
          list-mode: lax
          files: ["**/api/*.go", "!$test"]
          allow:
            [oneplan/core$, oneplan/core/app, oneplan/core/history, oneplan/core/kind, oneplan/core/masking, oneplan/core/model, oneplan/core/plan, oneplan/core/policy, oneplan/core/value, oneplan/internal/panics]
          deny:
            - { pkg: oneplan, desc: the API reaches the cloud and the history through core/app }
        simulator:
          files: ["**/one/sim/**", "!$test"]
          deny:
            - { pkg: oneplan, desc: the simulator shares no rule with the product }
        front-ends:
          list-mode: lax
          files: ["**/ui/**", "**/web/**", "!$test"]
          allow:
            - oneplan/core$
            - oneplan/core/history
            - oneplan/core/plan$
            - oneplan/core/value
            - oneplan/api
            - oneplan/core/app
            - oneplan/core/browse
            - oneplan/core/kind
            - oneplan/core/model
            - oneplan/core/planfile
            - oneplan/core/policy
            - oneplan/core/preview
            - oneplan/core/secret
            - oneplan/core/spec
            - oneplan/internal/clouds
            - oneplan/notify
            - oneplan/internal/panics
            - oneplan/internal/privatefile
            - oneplan/specfiles
            - oneplan/specfiles/specworker
            - oneplan/internal/textfile
            - oneplan/ui
            - oneplan/web
          deny:
            - { pkg: oneplan, desc: front ends reach the cloud and the history through core/app }
        xml:
          files: ["$all", "!**/one/**", "!**/test/onetest/**"]
          deny:
            - { pkg: encoding/xml, desc: nothing outside one sees XML }
            - { pkg: github.com/kolo/xmlrpc, desc: nothing outside one sees XML }
            - { pkg: github.com/tdewolff/parse, desc: nothing outside one sees XML }
