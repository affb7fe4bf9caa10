#!/bin/sh
# Runs the papers' studies once on two data sets each, and a default fit for each task, with each of
# the given commands, and checks that they all write the same bytes.
#
# Usage: scripts/same-bytes.sh COMMAND...   from the repository's root
# A COMMAND starts the program, such as "env SECATEUR_SIMD=avx2 secateur". One that refuses to start
# on this processor is passed over. SMALL=1 takes a sample that suits an emulator.
set -eu

if [ -n "${SMALL:-}" ]; then
    studies="comparison:longley decomposition:chick"
    fits="longley:Employed glass:Type"
else
    studies="comparison:attitude,loblolly standardised:bolts,pollution optimality:servo,boston"
    studies="$studies decomposition:peak,chick rre:glass,sonar"
    fits="servo:rise_time glass:Type"
fi

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
first=
count=0
for program in "$@"; do
    $program init datasets/servo.csv --target rise_time >/dev/null || continue
    count=$((count + 1))
    out=$folder/$count
    mkdir "$out"
    for study in $studies; do
        $program run "configs/paper/${study%:*}.toml" --only "${study#*:}" --repeats 1 \
            -o "$out/${study%:*}" >"$folder/log" 2>&1 || { cat "$folder/log" && exit 1; }
    done
    for fit in $fits; do
        $program fit "datasets/${fit%:*}.csv" --target "${fit#*:}" \
            -o "$out/${fit%:*}.model" >"$folder/log" 2>&1 || { cat "$folder/log" && exit 1; }
    done
    diff -rq -x timings.json -x times.csv -x .report-files -x .cache "${first:=$out}" "$out"
    [ "$count" = 1 ] && echo "reference: $program" || echo "the same bytes: $program"
done
[ "$count" -gt 1 ] || { echo "fewer than two of the commands ran" && exit 1; }
