# The checks ask git what changed. They take no file names and always run, since a deletion too
# can break a project.
- id: gatepost
  name: gatepost
  description: Every check that applies, but for moves.
  entry: gatepost check --hook pre-commit
  language: golang
  stages: [pre-commit, pre-merge-commit]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: 3.2.0
- id: gatepost-move
  name: gatepost move
  description: Moved files stay as they were, unless the message has a Move-Allow trailer.
  entry: gatepost move --commit-msg
  language: golang
  stages: [commit-msg]
  always_run: true
  minimum_pre_commit_version: 3.2.0
- id: gatepost-push
  name: gatepost (push)
  description: Every check that applies, on the commits being pushed.
  entry: gatepost check --hook pre-push
  language: golang
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: 3.2.0
- id: gatepost-bans
  name: gatepost bans
  description: Only banned lines and paths.
  entry: gatepost-bans
  language: golang
  stages: [pre-commit, pre-merge-commit]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: 3.2.0
- id: gatepost-typecheck
  name: gatepost typecheck
  description: Only new type errors.
  entry: gatepost-typecheck
  language: golang
  stages: [pre-commit, pre-merge-commit]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: 3.2.0
- id: gatepost-cycles
  name: gatepost cycles
  description: Only new import cycles.
  entry: gatepost-cycles
  language: golang
  stages: [pre-commit, pre-merge-commit]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: 3.2.0
- id: gatepost-format
  name: gatepost format
  description: Rewrites the staged files with the project's own formatters.
  entry: gatepost-format
  language: golang
  stages: [pre-commit]
  types: [text]
  require_serial: true
  minimum_pre_commit_version: 3.2.0
