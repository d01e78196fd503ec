# Plans each pull request, and applies its approved plan when it is merged.
# It needs a runner that has onetui and gh, the variable ONEPLAN_SERVER, and the secret ONEPLAN_CREDENTIALS.
# That is user:password of an operator who is used for nothing else.
name: oneplan

on:
  pull_request:
    types: [opened, synchronize, reopened, closed]

permissions:
  contents: read
  pull-requests: write

concurrency: oneplan-${{ github.event.pull_request.number }}

env:
  ONEPLAN_SERVER: ${{ vars.ONEPLAN_SERVER }}
  LINK: ${{ github.event.pull_request.html_url }}

jobs:
  plan:
    if: github.event.action != 'closed'
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
      - &sign-in
        name: Sign in
        env:
          CREDENTIALS: ${{ secrets.ONEPLAN_CREDENTIALS }}
        run: |
          umask 077
          printenv CREDENTIALS > "$RUNNER_TEMP/one_auth"
          echo "ONE_AUTH=$RUNNER_TEMP/one_auth" >> "$GITHUB_ENV"
      - name: Plan
        run: onetui plan cloud --submit --link "$LINK" --format markdown > "$RUNNER_TEMP/comment.md"
      - name: Comment
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh pr comment "$LINK" --body-file "$RUNNER_TEMP/comment.md"
      - name: Check the layout
        run: onetui fmt --check .

  apply:
    if: github.event.pull_request.merged
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
      - *sign-in
      - name: Apply what was approved
        run: onetui apply --link "$LINK" --message "$LINK" --auto-approve --allow-delete
      - name: Compare the cloud with the specs
        run: onetui drift cloud
