# Copy to .github/workflows/tdcheck.yml. Your requirements must install tdcheck, and `checks`
# is the folder that holds your candidates.
name: tdcheck
on: [push, pull_request]
permissions:
  contents: read
jobs:
  tdcheck:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install -r requirements.txt
      - run: tdcheck check checks --timeout 300 --junit results/junit.xml --save results
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: tdcheck-results
          path: results
