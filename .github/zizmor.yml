rules:
  unpinned-uses:
    config:
      # GitHub's, AWS's and Docker's own actions are taken by tag. Any other must be pinned to a commit.
      policies:
        actions/*: ref-pin
        aws-actions/*: ref-pin
        docker/*: ref-pin
  self-repository:
    # It asks for `uses: $/...`, which actionlint 1.7.12 refuses.
    disable: true
