version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - misspell
    - nilerr
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        processes:
          files: ["!**/internal/proc/**", "!$test"]
          deny:
            - pkg: os/exec
              desc: only internal/proc starts processes
        # The layers of docs/architecture.md, from the top. Each rule names the folders that may import
        # one layer: its own and those above it. So a new folder can import nothing but the plumbing
        # until it has a place here. Tests and internal/testenv are exempt.
        commands:
          files:
            - "!$test"
            - &top "!${base-path}/{action,bench,cmd,hooks}/**"
            - "!${base-path}/internal/testenv/**"
            - "!${base-path}/pkg/cli/**"
          deny:
            - {pkg: github.com/gatepost/gatepost/pkg/cli, desc: &down imports point down the layers of docs/architecture.md}
            - {pkg: github.com/gatepost/gatepost/action, desc: *down}
        setup:
          files:
            - "!$test"
            - *top
            - "!${base-path}/internal/{testenv,setup}/**"
            - "!${base-path}/pkg/cli/**"
          deny:
            - {pkg: github.com/gatepost/gatepost/internal/setup, desc: *down}
        agent:
          files:
            - "!$test"
            - *top
            - "!${base-path}/internal/{testenv,setup,agent}/**"
            - "!${base-path}/pkg/cli/**"
          deny:
            - {pkg: github.com/gatepost/gatepost/internal/agent, desc: *down}
        githook:
          files:
            - "!$test"
            - *top
            - "!${base-path}/internal/{testenv,setup,agent,githook}/**"
            - "!${base-path}/pkg/cli/**"
          deny:
            - {pkg: github.com/gatepost/gatepost/internal/githook, desc: *down}
        publish:
          files:
            - "!$test"
            - *top
            - "!${base-path}/internal/{testenv,setup,agent,githook}/**"
            - "!${base-path}/pkg/{cli,publish}/**"
          deny:
            - {pkg: github.com/gatepost/gatepost/pkg/publish, desc: *down}
        pullrequest:
          files:
            - "!$test"
            - *top
            - "!${base-path}/internal/{testenv,setup,agent,githook,pullrequest}/**"
            - "!${base-path}/pkg/{cli,publish}/**"
          deny:
            - {pkg: github.com/gatepost/gatepost/internal/pullrequest, desc: *down}
        review:
          files:
            - "!$test"
            - *top
            - "!${base-path}/internal/{testenv,setup,agent,githook,pullrequest,review}/**"
            - "!${base-path}/pkg/{cli,publish}/**"
          deny:
            - {pkg: github.com/gatepost/gatepost/internal/review, desc: *down}
        fix:
          files:
            - "!$test"
            - *top
            - "!${base-path}/internal/{testenv,setup,agent,githook,pullrequest,review,fix}/**"
            - "!${base-path}/pkg/{cli,publish}/**"
          deny:
            - {pkg: github.com/gatepost/gatepost/internal/fix, desc: *down}
        suite:
          files:
            - "!$test"
            - *top
            - "!${base-path}/internal/{testenv,setup,agent,githook,pullrequest,review,fix,suite}/**"
            - "!${base-path}/pkg/{cli,publish}/**"
          deny:
            - {pkg: github.com/gatepost/gatepost/internal/suite, desc: *down}
        checks:
          files:
            - "!$test"
            - *top
            - "!${base-path}/internal/{testenv,setup,agent,githook,pullrequest,review,fix,suite}/**"
            - "!${base-path}/pkg/{cli,publish,report,ingest,check/*}/**"
          deny:
            - {pkg: github.com/gatepost/gatepost/pkg/report, desc: *down}
            - {pkg: github.com/gatepost/gatepost/pkg/ingest, desc: *down}
            - {pkg: github.com/gatepost/gatepost/pkg/check/, desc: *down}
        toolrun:
          files:
            - "!$test"
            - *top
            - "!${base-path}/internal/{testenv,setup,agent,githook,pullrequest,review,fix,suite,toolrun}/**"
            - "!${base-path}/pkg/{cli,publish,report,ingest,check/*}/**"
          deny:
            - {pkg: github.com/gatepost/gatepost/internal/toolrun, desc: *down}
        treegate:
          files:
            - "!$test"
            - *top
            - "!${base-path}/internal/{testenv,setup,agent,githook,pullrequest,review,fix,suite,toolrun,treegate}/**"
            - "!${base-path}/pkg/{cli,publish,report,ingest,check/*}/**"
          deny:
            - {pkg: github.com/gatepost/gatepost/internal/treegate, desc: *down}
        importgraph:
          files:
            - "!$test"
            - *top
            - "!${base-path}/internal/{testenv,setup,agent,githook,pullrequest,review,fix,suite,toolrun,treegate,importgraph}/**"
            - "!${base-path}/pkg/{cli,publish,report,ingest,check/*}/**"
          deny:
            - {pkg: github.com/gatepost/gatepost/internal/importgraph, desc: *down}
        diagnostic:
          files:
            - "!$test"
            - *top
            - "!${base-path}/internal/{testenv,setup,agent,githook,pullrequest,review,fix,suite,toolrun,treegate,importgraph,diagnostic}/**"
            - "!${base-path}/pkg/{cli,publish,report,ingest,check/*}/**"
          deny:
            - {pkg: github.com/gatepost/gatepost/internal/diagnostic, desc: *down}
        project:
          files:
            - "!$test"
            - *top
            - "!${base-path}/internal/{testenv,setup,agent,githook,pullrequest,review,fix,suite,toolrun,treegate,importgraph,diagnostic,project}/**"
            - "!${base-path}/pkg/{cli,publish,report,ingest,check/*}/**"
          deny:
            - {pkg: github.com/gatepost/gatepost/internal/project, desc: *down}
        model:
          files:
            - "!$test"
            - *top
            - "!${base-path}/internal/{testenv,setup,agent,githook,pullrequest,review,fix,suite,toolrun,treegate,importgraph,diagnostic,project}/**"
            - "!${base-path}/pkg/{cli,publish,report,ingest,check,ledger,verdict,config,change,finding}/**"
          deny:
            - {pkg: github.com/gatepost/gatepost/pkg/check, desc: *down}
            - {pkg: github.com/gatepost/gatepost/pkg/ledger, desc: *down}
            - {pkg: github.com/gatepost/gatepost/pkg/verdict, desc: *down}
            - {pkg: github.com/gatepost/gatepost/pkg/config, desc: *down}
            - {pkg: github.com/gatepost/gatepost/pkg/change, desc: *down}
            - {pkg: github.com/gatepost/gatepost/pkg/finding, desc: *down}
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
