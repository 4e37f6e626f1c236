# Fixtures are broken on purpose.
exclude: ["**/testdata/**"]
bans:
  - id: git-in-one-place
    pattern: 'Args: +\[\]string\{"git"'
    message: Only internal/git calls git
    paths: ["**/*.go"]
    exclude: ["**/*_test.go", internal/git, internal/pullrequest/githubtest, internal/testenv, bench]
  - id: checks-are-silent
    pattern: '\b(fmt\.Print|os\.Exit|os\.Std(out|err))'
    message: The library returns results; it never prints or exits
    paths: ["pkg/**/*.go"]
    exclude: ["**/*_test.go"]
cycles:
  layers: ["pkg/finding/**", "pkg/verdict/**", "pkg/check/**", "pkg/publish/**", "action/**", "cmd/**"]
