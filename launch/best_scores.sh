#!/bin/bash
# best_scores.sh ls14|ls21 gpt2|360m: rebuild a model of docs/results.md, fit its reranker, and score it.
# Run it again to continue.
set -euo pipefail

case ${1:-} in
    ls14) held_out=coinco:dev depth=20 ;;
    ls21) held_out=coinco:test depth=50 ;;
    *) echo "usage: $0 ls14|ls21 gpt2|360m" >&2 && exit 2 ;;
esac
name=$1-${2:?give the model too: gpt2 or 360m}
run=runs/$name

for stage in 1 2; do
    llmsub train --config "$(dirname "$0")/recipes/scores/$name-$stage.yaml"
done
if [[ ! -e $run ]]; then
    rm -rf "$run.partial"
    llmsub merge "$run-1" "$run-2" --output_dir "$run.partial"
    mv "$run.partial" "$run"
fi
[[ -e $run.json ]] || llmsub fit-reranker --model "$run" --dtype bfloat16 \
    --data "$held_out" --leave_out "$1" --limit 600 --depth "$depth" --output_file "$run.json"
llmsub-eval run "$run" --dtype bfloat16 --benchmark "$1" \
    --postprocess rerank --reranker "$run.json" --output_dir results
