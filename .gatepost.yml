# Fixtures are broken on purpose.
exclude: ["**/testdata/**"]
bans:
  - id: git-in-one-place
    pattern: '(Args: +|:= )\[\]string\{"git"'
    message: Only internal/git calls git
    paths: ["**/*.go"]
    exclude: ["**/*_test.go", internal/git, internal/pullrequest/githubtest, internal/testenv, pkg/check/checktest, bench]
  - id: checks-are-silent
    pattern: '\b(fmt\.Print|os\.Exit|os\.Std(out|err))'
    message: The library returns results; it never prints or exits
    paths: ["pkg/**/*.go"]
    exclude: ["**/*_test.go"]
cycles:
  # Those of docs/architecture.md, lowest first. depguard holds the same ones in .golangci.yml.
  layers:
    - internal/{git,proc,store,text}/**
    - "{pkg/check/*.go,pkg/{ledger,verdict,config,change,finding}/**}"
    - internal/project/**
    - internal/diagnostic/**
    - internal/importgraph/**
    - internal/treegate/**
    - internal/toolrun/**
    - pkg/{report,ingest,check}/**
    - internal/suite/**
    - internal/fix/**
    - internal/review/**
    - internal/pullrequest/**
    - pkg/publish/**
    - internal/githook/**
    - internal/agent/**
    - internal/setup/**
    - "{pkg/cli,action}/**"
    - "{cmd,hooks}/**"
