# shellcheck shell=bash
# Source this to build projects for the UPMEM SDK, as they are, for edgevp. In this shell, cc, gcc
# and clang then make programs that run on the simulated board.
UPMEM_HOME=$(dirname "$(readlink -f "${BASH_SOURCE[0]:-$0}")")
export UPMEM_HOME
export PATH=$UPMEM_HOME/bin:$PATH
export CC=edgevp-cc CXX=edgevp-cc
