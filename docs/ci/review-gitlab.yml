# Add to .gitlab-ci.yml. Set the CI/CD variable COHERENCE_GIT_URL to the address of git coherence's own
# repository, with a revision: https://example.com/coherence-git.git@REVISION
coherence-review:
  # Its git must be 2.39 or later.
  image: python:3.13
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  before_script:
    - pip install "git+${COHERENCE_GIT_URL:?set the CI/CD variable COHERENCE_GIT_URL}"
  script:
    - target="$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
    - >-
      git fetch origin "+refs/heads/$target:refs/remotes/origin/$target"
      +refs/heads/coherence/data:refs/remotes/origin/coherence/data
    - git coherence review "origin/$target..HEAD" --fail-on never > coherence-review.md
    - cat coherence-review.md
    - git coherence review "origin/$target..HEAD" --format gitlab --fail-on error > coherence-quality.json
  artifacts:
    when: always
    expose_as: Coherence review
    paths:
      - coherence-review.md
    reports:
      codequality: coherence-quality.json
