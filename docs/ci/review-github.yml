# Copy to .github/workflows/coherence-review.yml. Set the repository variable COHERENCE_GIT_URL to the address of
# git coherence's own repository, with a revision: https://example.com/coherence-git.git@REVISION
name: Coherence review

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: coherence-review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    env:
      RANGE: origin/${{ github.base_ref }}..HEAD
    steps:
      - name: Install
        env:
          COHERENCE_GIT_URL: ${{ vars.COHERENCE_GIT_URL }}
        run: pipx install "git+${COHERENCE_GIT_URL:?set the repository variable COHERENCE_GIT_URL}"

      - uses: actions/checkout@v5
        with:
          # The branch itself, whose line numbers are the pull request's, rather than GitHub's trial merge.
          ref: ${{ github.event.pull_request.head.sha }}
          # All history of all branches, coherence/data among them.
          fetch-depth: 0
          persist-credentials: false

      - name: Review
        run: |
          git coherence review "$RANGE" --fail-on never > "$RUNNER_TEMP/review.md"
          cat "$RUNNER_TEMP/review.md" >> "$GITHUB_STEP_SUMMARY"

      - name: Comment
        # The token of a fork's pull request cannot write. The summary and the annotations still show.
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          issues="repos/$GITHUB_REPOSITORY/issues"
          comments=$(gh api --paginate "$issues/$NUMBER/comments")
          earlier=$(jq -rs '[.[][] | select(.user.login == "github-actions[bot]")
            | select(.body | startswith("<!-- git-coherence-review -->"))][0].id // empty' <<< "$comments")
          if [ -n "$earlier" ]; then
            gh api --silent --method PATCH "$issues/comments/$earlier" --field "body=@$RUNNER_TEMP/review.md"
          elif ! grep -q '^Nothing to report' "$RUNNER_TEMP/review.md"; then
            gh api --silent "$issues/$NUMBER/comments" --field "body=@$RUNNER_TEMP/review.md"
          fi

      - name: Annotate
        run: git coherence review "$RANGE" --format github --fail-on error
