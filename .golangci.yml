version: "2"

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - intrange
    - nilnesserr
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    gocritic:
      disabled-checks: [appendAssign, badCond, dupSubExpr, ifElseChain]
    staticcheck:
      # QF is an editor's rewrites; De Morgan's would change a test for NaN.
      checks: [all, "-QF*", -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point one way: cmd → client, server → coordinator, worker → job → mathematics.
    depguard:
      rules:
        mathematics:
          # Every package under internal, but for the edges.
          files:
            - "**/internal/**"
            - "!$test"
            - "!**/internal/{blob,certs,failure,job,memory,output,private,report,store,table,testenv,view,wire}/**"
          deny:
            - { pkg: github.com/concord/concord/proto, desc: the mathematics knows no protos }
            - { pkg: google.golang.org, desc: the mathematics knows no protos }
            - { pkg: os$, desc: the mathematics knows no files }
            - { pkg: github.com/concord/concord/internal/job, desc: jobs use the mathematics }
            - { pkg: github.com/concord/concord/internal/output, desc: the mathematics knows no files }
            - { pkg: github.com/concord/concord/internal/store, desc: the mathematics knows no files }
            - { pkg: github.com/concord/concord/internal/table, desc: the mathematics knows no files }
            - { pkg: github.com/concord/concord/internal/wire, desc: the mathematics knows no protos }
        below-coordinator-and-worker:
          files: ["**/internal/**", "!$test"]
          deny:
            - { pkg: github.com/concord/concord/coordinator, desc: imports point down }
            - { pkg: github.com/concord/concord/worker, desc: imports point down }
        below-client-and-server:
          files: ["**/internal/**", "**/coordinator/**", "**/worker/**", "!$test"]
          deny:
            - { pkg: github.com/concord/concord/client, desc: imports point down }
            - { pkg: github.com/concord/concord/server, desc: imports point down }
        light-client:
          files: ["**/client/*.go", "!$test"]
          deny:
            - { pkg: github.com/concord/concord/server, desc: only client/embedded links the server }
            - { pkg: github.com/concord/concord/coordinator, desc: only client/embedded links the server }
            - { pkg: github.com/concord/concord/internal/job, desc: only client/embedded links the mathematics }
        raft-behind-one-door:
          files: ["$all", "!**/coordinator/replica/**", "!$test"]
          deny:
            - { pkg: github.com/hashicorp/raft, desc: only coordinator/replica knows raft }
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/concord/concord]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
