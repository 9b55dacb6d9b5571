"""The flags that `llmsub suggest` and `llmsub-eval run` share."""

from typing import Annotated, Literal

from typer import Option

from llmsub.postprocessing.choice import STEPS

BeamWidthFlag = Annotated[int, Option("--beam_width", min=1, help="Hypotheses of each length.")]
RepetitionPenaltyFlag = Annotated[
    float | None, Option("--repetition_penalty", min=1, help="For lists; by default the checkpoint's.")
]
PostprocessFlag = Annotated[
    list[str] | None, Option("--postprocess", metavar="STEP,...", help=f"Any of {', '.join(STEPS)}.")
]
RerankerFlag = Annotated[str, Option("--reranker", help="The encoder of the step `rerank`.")]
DeviceFlag = Annotated[str | None, Option("--device", help="cpu, cuda, cuda:1, ...; a GPU if there is one.")]
DtypeFlag = Annotated[
    Literal["float32", "bfloat16", "float16"] | None,
    Option("--dtype", help="By default float16 on a GPU, and float32 on a CPU."),
]
