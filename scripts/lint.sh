#!/usr/bin/env bash
# Runs every linter, the quick ones first. With --reformat, it only rewrites the sources' layout.
set -euo pipefail
cd "$(dirname "$0")/.."

files() {
  git ls-files -z --cached --others --exclude-standard -- "$@"
}

if [[ ${1:-} == --reformat ]]; then
  files '*.h' '*.c' '*.cpp' | xargs -0 clang-format -i
  exit
fi

echo "lint: clang-format"
files '*.h' '*.c' '*.cpp' | xargs -0 clang-format --dry-run --Werror
echo "lint: shellcheck"
files dev .ci/run '*.sh' | xargs -0 shellcheck
echo "lint: flake8 and mypy"
files '*.py' | xargs -0 flake8
mypy python/edgevp
echo "lint: dependencies between folders"
scripts/check-folders.sh
echo "lint: Verilator"
scripts/lint-rtl.sh
echo "lint: clang-tidy"
scripts/tidy.sh
echo "lint: clean"
