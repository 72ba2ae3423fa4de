# Add to .gitlab-ci.yml. Set the CI/CD variable COHERENCE_GIT_URL to the address of git coherence's own
# repository, with a revision: https://example.com/coherence-git.git@REVISION
# The job pushes with its own token, which the project's job token permissions must allow.
coherence-annotate:
  # Its git must be 2.39 or later.
  image: python:3.13
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != "coherence/data"
  variables:
    GIT_DEPTH: "0"
  before_script:
    - pip install "git+${COHERENCE_GIT_URL:?set the CI/CD variable COHERENCE_GIT_URL}"
  script:
    - git config user.name build-bot
    - git config user.email build-bot@example.com
    - git fetch origin "+refs/heads/$CI_DEFAULT_BRANCH:refs/remotes/origin/$CI_DEFAULT_BRANCH"
    # A new branch has no earlier commit, and after a force push the clone does not have it.
    - base=$(git rev-parse -q --verify "$CI_COMMIT_BEFORE_SHA^{commit}" || echo "origin/$CI_DEFAULT_BRANCH")
    - git coherence sync --fetch-only
    - git coherence update "$base..HEAD"
    - git coherence sync
