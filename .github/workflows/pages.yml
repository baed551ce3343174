# Publishes the site. First choose Settings > Pages > Source: GitHub Actions in the repository.
name: Publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions: {}

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      # tasks.py installs the tested versions. The site links the PDF and the kit once they exist.
      - name: Build the course kit and the PDF
        run: python tasks.py course
      - name: Build the site
        run: python tasks.py book
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
      # Binder and Colab open notebooks from a branch, and main holds none.
      - name: Push the site to gh-pages
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
          touch _build/html/.nojekyll
          export GIT_INDEX_FILE="$RUNNER_TEMP/site-index"
          git --work-tree=_build/html add --all --force
          commit=$(git commit-tree "$(git write-tree)" -m "Publish $GITHUB_SHA")
          git push --force origin "$commit:refs/heads/gh-pages"

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
