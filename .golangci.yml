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
    # A line for each group, which imports only itself and the groups before it (docs/architecture.md).
    # Each denies the whole module and allows those groups back, as the longer prefix wins.
    depguard:
      rules:
        core: { files: ["**/internal/core/**", "!$test"], list-mode: lax, deny: &module [{ pkg: github.com/concord/concord, desc: imports point down }], allow: [&core github.com/concord/concord/internal/core] }
        num: { files: ["**/internal/num/**", "!$test"], list-mode: lax, deny: *module, allow: [*core, &num github.com/concord/concord/internal/num] }
        data: { files: ["**/internal/data/**", "!$test"], list-mode: lax, deny: *module, allow: [*core, *num, &data github.com/concord/concord/internal/data] }
        method: { files: ["**/internal/method/**", "!$test"], list-mode: lax, deny: *module, allow: [*core, *num, *data, &method github.com/concord/concord/internal/method] }
        node: { files: ["**/internal/node/**", "!$test"], list-mode: lax, deny: *module, allow: [*core, *num, *data, *method, &proto github.com/concord/concord/proto, &node github.com/concord/concord/internal/node] }
        render: { files: ["**/internal/render/**", "!$test"], list-mode: lax, deny: *module, allow: [*core, *num, *data, *method, *proto, *node, github.com/concord/concord/internal/render] }
        job: { files: ["**/internal/job/**", "!$test"], list-mode: lax, deny: *module, allow: [*proto, &internal github.com/concord/concord/internal] }
        cluster: { files: ["**/coordinator/**", "**/worker/**", "!$test"], list-mode: lax, deny: *module, allow: [*proto, *internal, github.com/concord/concord/coordinator] }
        client: { files: ["**/client/*.go", "!$test"], list-mode: lax, deny: *module, allow: [*core, *num, *data, *proto, *node] }
        mathematics: { files: ["**/internal/{num,method,data/prepare}/**", "!$test"], deny: [{ pkg: os$, desc: it knows no files }, { pkg: google.golang.org, desc: it knows no protos }] }
        raft: { files: ["$all", "!**/coordinator/replica/**", "!$test"], deny: [{ pkg: github.com/hashicorp/raft, desc: only coordinator/replica knows raft }] }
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
