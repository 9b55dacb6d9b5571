#!/bin/bash
# best_scores.sh ls14|ls21: train gpt2 and SmolLM2-360M for a benchmark, fit a reranker, and score them.
# Run it again to continue. Set BF16=1 on a processor with bf16 instructions, where that is faster.
set -euo pipefail
benchmark=${1:-}
[[ ${BF16:-} != 0 ]] || unset BF16

# The reranker is fitted on text that a first stage has left out. Single sentences would not do: a model
# that knows the rest of their documents earns too much trust.
case $benchmark in
    ls14)
        unseen=runs/ls14-documents.jsonl by=runs/ls14-360m-1 depth=16
        mkdir -p runs
        llmsub data show coinco:dev --json | grep -E '"sentence_id": "(lw1|wsj_0120|wsj_2465)\.' >"$unseen"
        ;;
    ls21) unseen=swords:dev by=runs/ls21-gpt2-1 depth=50 ;;
    *) echo "usage: $0 ls14|ls21" >&2 && exit 2 ;;
esac

for name in "$benchmark"-{gpt2,360m}; do
    for stage in 1 2; do
        llmsub train --config "$(dirname "$0")/recipes/scores/$name-$stage.yaml" ${BF16:+--bf16 true}
    done
    if [[ ! -e runs/$name ]]; then
        rm -rf "runs/$name.partial"
        llmsub merge "runs/$name"-{1,2} --output_dir "runs/$name.partial"
        mv "runs/$name.partial" "runs/$name"
    fi
done

reranker=runs/$benchmark-reranker.json
[[ -e $reranker ]] || llmsub fit-reranker --model "$by" ${BF16:+--dtype bfloat16} \
    --data "$unseen" --leave_out "$benchmark" --limit 600 --depth "$depth" --output_file "$reranker"
llmsub-eval run "runs/$benchmark"-{gpt2,360m} ${BF16:+--dtype bfloat16} --benchmark "$benchmark" \
    --postprocess rerank --reranker "$reranker" --output_dir results
