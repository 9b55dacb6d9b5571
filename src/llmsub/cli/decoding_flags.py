"""The flags that the commands which decode share."""

from typing import Annotated, Literal

from typer import Option

from llmsub.postprocessing.choice import STEPS

ModelFlag = Annotated[
    str | None,
    Option("--model", help="A folder from `llmsub train`, or any causal model; by default the bundled one."),
]
BeamWidthFlag = Annotated[int, Option("--beam_width", min=1, help="Hypotheses of each length.")]
RepetitionPenaltyFlag = Annotated[
    float | None, Option("--repetition_penalty", min=1, help="For lists; by default the checkpoint's.")
]
PostprocessFlag = Annotated[
    list[str] | None, Option("--postprocess", metavar="STEP,...", help=f"Any of {', '.join(STEPS)}.")
]
RerankerFlag = Annotated[
    str, Option("--reranker", help="For the step `rerank`: a file from `llmsub fit-reranker`, or an encoder.")
]
DeviceFlag = Annotated[str | None, Option("--device", help="cpu, cuda, cuda:1, ...; a GPU if there is one.")]
DtypeFlag = Annotated[
    Literal["float32", "bfloat16", "float16"] | None,
    Option("--dtype", help="By default float16 on a GPU, and float32 on a CPU."),
]
