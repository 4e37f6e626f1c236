# Every key of format version 1. Later releases must read this file as it is.
version: 1
fail_on: minor
comment_on: Trivial
approvals: {by: [release-bot], self: false}
exclude: ["vendor/**"]
presets: [conflict-markers]
bans:
  - id: no-console
    pattern: 'console\.log\('
    message: Use the logger
    paths: ["src/**"]
    exclude: ["**/*.test.ts"]
    severity: critical
    replace: 'logger.debug('
    waivable: false
  - {id: no-octal, text: 010}
  - {id: no-env, paths: "**/.env"}
typecheck:
  - {name: web, dir: web, run: "tsc --noEmit --pretty false", format: tsc, paths: ["web/**"], timeout: 5m}
tools:
  - {name: eslint, run: "eslint -f json .", format: eslint, paths: ["**/*.js"]}
cycles:
  layers: ["src/shared/**", "src/app/**"]
  types: true
moves: {strict: ["third_party/**"], allow: ["**/README.md"]}
sensitive: ["**/auth/**"]
