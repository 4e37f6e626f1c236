name: Gatepost
description: Check what a pull request introduces, keep one thread for each finding, and mark it when it is fixed.
branding: {icon: shield, color: green}

inputs:
  token:
    description: The token for comments and the commit status.
    default: ${{ github.token }}
  checks:
    description: The checks to run, by name. Empty is all that apply, and `none` is none.
    default: ""
  findings:
    description: Other tools' reports on the checked-out commit, one `[FORMAT:]FILE` a line.
    default: ""
  baseline:
    description: The same tools' reports on the base, one a line. What they hold is not new.
    default: ""
  config:
    description: The config's path, if it is not `.gatepost.yml`. It is read from the base branch.
    default: ""
  key:
    description: A name that keeps this step's comments and status apart from another's.
    default: ""
  fail-on:
    description: The severity that blocks (critical, major, minor, trivial or none). Empty leaves it to the config.
    default: ""
  gate:
    description: What carries the verdict, the `job` or the commit `status`.
    default: job
  max-comments:
    description: The most open threads on a pull request. The rest go in the summary.
    default: "50"
  result:
    description: Saved results to merge and publish, one path or glob a line.
    default: ""
  reviewer:
    description: The model CLI that reviews the change (claude, codex or gemini). An earlier step must install it.
    default: ""
  model:
    description: The reviewer's model. Empty is the CLI's own default.
    default: ""
  expect:
    description: Sources that must be in the result. A missing one makes the verdict INCOMPLETE.
    default: ""
  publish:
    description: >-
      With `later` the step only checks and saves the result, and the job that publishes it gives the verdict.
      With `false` it posts nothing, and still annotates and exits by the verdict.
    default: "true"
  working-directory:
    description: The checkout's folder, if it is not the workspace. The other inputs' paths start there.
    default: ""

outputs:
  verdict:
    description: PASS, CONCERNS, WAIVED, INCOMPLETE or FAIL.
    value: ${{ steps.gatepost.outputs.verdict }}
  result:
    description: The path of the result, as JSON.
    value: ${{ steps.gatepost.outputs.result }}
  open:
    description: How many findings are open or waived.
    value: ${{ steps.gatepost.outputs.open }}
  blocking:
    description: How many of them block.
    value: ${{ steps.gatepost.outputs.blocking }}
  new:
    description: How many of them this head opened.
    value: ${{ steps.gatepost.outputs.new }}
  fixed:
    description: How many findings this head fixed.
    value: ${{ steps.gatepost.outputs.fixed }}
  dismissed:
    description: How many findings are still there and dismissed.
    value: ${{ steps.gatepost.outputs.dismissed }}
  sensitive:
    description: The config's `sensitive` globs that the change overlaps, one a line. Empty if there is none.
    value: ${{ steps.gatepost.outputs.sensitive }}

runs:
  using: composite
  steps:
    - id: download
      name: Find or download Gatepost
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/download.sh"
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
    - id: build
      name: Build Gatepost
      if: steps.download.outputs.binary == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/build.sh"
    - id: gatepost
      name: Run Gatepost
      shell: bash
      # exec lets the runner's cancel signal reach the binary.
      run: exec "$GATEPOST_BINARY" action
      env:
        GATEPOST_BINARY: ${{ steps.download.outputs.binary || steps.build.outputs.binary }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_CHECKS: ${{ inputs.checks }}
        INPUT_FINDINGS: ${{ inputs.findings }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_KEY: ${{ inputs.key }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_GATE: ${{ inputs.gate }}
        INPUT_MAX_COMMENTS: ${{ inputs.max-comments }}
        INPUT_RESULT: ${{ inputs.result }}
        INPUT_REVIEWER: ${{ inputs.reviewer }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_EXPECT: ${{ inputs.expect }}
        INPUT_PUBLISH: ${{ inputs.publish }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
