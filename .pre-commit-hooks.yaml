- id: tdcheck
  name: tdcheck
  description: Check the temporal-difference code in the files or folders given as `args`.
  entry: tdcheck check
  language: python
  types: [python]
  pass_filenames: false
