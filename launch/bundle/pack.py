"""Put a finished LoRA run into the package, in half precision: `python launch/bundle/pack.py RUN`."""

import shutil
import sys
from dataclasses import replace
from pathlib import Path

from safetensors.torch import load_file, save_file

from llmsub.manifest import BUNDLED_FOLDER, Manifest

WEIGHTS = "adapter_model.safetensors"

if __name__ == "__main__":
    run = Path(sys.argv[1])
    halved = {name: weight.half() for name, weight in load_file(run / WEIGHTS).items()}
    save_file(halved, BUNDLED_FOLDER / WEIGHTS, {"format": "pt"})
    shutil.copyfile(run / "adapter_config.json", BUNDLED_FOLDER / "adapter_config.json")
    manifest = Manifest.read(run)
    # It learns from whole sentences, but tells two senses of a word apart only if it reads them apart.
    replace(manifest, template=replace(manifest.template, apart=True)).write(BUNDLED_FOLDER)
