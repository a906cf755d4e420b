name: Set up
description: Installs the project's pinned tools, and puts them on the path.

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      with:
        python-version: "3.13"
    - uses: actions/setup-node@v6
      with:
        node-version: 22
        package-manager-cache: false
    - run: make setup
      shell: bash
    - run: echo "$GITHUB_WORKSPACE/.venv/bin" >> "$GITHUB_PATH" # zizmor: ignore[github-env] The path is fixed.
      shell: bash
