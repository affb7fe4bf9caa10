#!/bin/bash
# Prints the processor time of one repeat of each of the papers' studies (a tenth of the decomposition),
# with two builds in turn.
#
# Usage: scripts/bench/studies.sh OLD_TREE NEW_TREE
# Each tree has its own configs, and its release build in target/.
set -eu

if [ "$(ls "$1/datasets/download" 2>/dev/null)" != "$(ls "$2/datasets/download" 2>/dev/null)" ]; then
    echo "the trees would run different data sets: run make sensory in both" >&2
    exit 1
fi

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
TIMEFORMAT='%U %S'

# The decomposition gives Pollution five times the realisations of its other data sets.
for part in comparison:1 standardised:1 optimality:1 rre:1 decomposition:100 decomposition:400:pollution; do
    IFS=: read -r study repeats only <<<"$part"
    echo "$study${only:+,$only}" $(for tree in "$1" "$2"; do
        { time "$tree/target/release/secateur" run "$tree/configs/paper/$study.toml" --threads 1 \
            --repeats "$repeats" ${only:+--only "$only"} -o "$folder/out" >/dev/null 2>&1; } 2>&1 || echo failed
        rm -rf "$folder/out"
    done)
done | awk '
    function row(name, old, new) { printf "| %s | %.1f | %.1f | %.2f |\n", name, old, new, new / old }
    BEGIN { print "| Study | Old, s | New, s | Share |\n|---|---|---|---|" }
    NF != 5 { print $1 " failed"; old = 0; exit 1 }
    { row($1, $2 + $3, $4 + $5); old += $2 + $3; new += $4 + $5 }
    END { if (old) row("all", old, new) }'
