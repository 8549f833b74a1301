# Merge into .pre-commit-config.yaml. The hook runs in your own environment, where your code's
# imports are, and on any Python change, since a candidate may call code in another file.
repos:
  - repo: local
    hooks:
      - id: tdcheck
        name: tdcheck
        entry: tdcheck check checks
        language: system
        types: [python]
        pass_filenames: false
