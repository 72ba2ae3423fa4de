# Copy to .github/workflows/coherence-annotate.yml. Set the repository variable COHERENCE_GIT_URL to the address of
# git coherence's own repository, with a revision: https://example.com/coherence-git.git@REVISION
name: Coherence notes

on:
  push:
    branches-ignore:
      - coherence/data

permissions:
  contents: write

# No concurrency group: it would cancel waiting runs and leave their commits out, and sync retries a lost race.
jobs:
  annotate:
    if: ${{ !github.event.deleted }}
    runs-on: ubuntu-latest
    steps:
      - name: Install
        env:
          COHERENCE_GIT_URL: ${{ vars.COHERENCE_GIT_URL }}
        run: pipx install "git+${COHERENCE_GIT_URL:?set the repository variable COHERENCE_GIT_URL}"

      - uses: actions/checkout@v5
        with:
          fetch-depth: 0

      - name: Annotate and sync
        env:
          BEFORE: ${{ github.event.before }}
          DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        run: |
          git config user.name build-bot
          git config user.email build-bot@example.com
          # A new branch has no earlier commit, and after a force push the clone does not have it.
          base=$(git rev-parse -q --verify "$BEFORE^{commit}" || echo "origin/$DEFAULT_BRANCH")
          git coherence sync --fetch-only
          git coherence update "$base..HEAD"
          git coherence sync
