#!/usr/bin/env bash
# install-model-libraries.sh PYTHON FOLDER: installs the libraries of test/real-models into FOLDER, outside the checkout.
# PYTHON has the same version as the Pythons that will run the models.
set -euo pipefail
python="$1" folder="$2"
# A copy of this script marks a finished install, so a change to the pins starts afresh.
cmp -s "$0" "$folder/installed" && exit
rm -rf "$folder/mindspore" "$folder/tensorflow"
install() { "$python" -m pip install --quiet --no-deps --target "$folder/$1/site-packages" "${@:2}"; }

install mindspore mindcv==0.3.0 mindyolo==0.5.0 mindocr==0.5.0 mindflow-gpu==0.2.0 \
  addict==2.4.0 certifi==2026.10.19.post1 charset-normalizer==3.5.3 einops==0.8.2 filelock==4.7.0 fsspec==2026.9.0 \
  huggingface-hub==0.20.3 idna==3.22 mpmath==1.4.1 opencv-python-headless==4.9.0.80 pyclipper==1.4.0 pyyaml==6.0.5 \
  requests==2.34.2 sentencepiece==0.2.3 shapely==2.0.7 sympy==1.14.0 tqdm==4.70.2 typing-extensions==4.16.0 urllib3==2.8.1
packages="$folder/mindspore/site-packages"
cp -r "$(dirname "$0")/../test/real-models/stand-ins/." "$packages"
# An eager run, which is the oracle, fails on this positional axis.
sed -i '422s/max(-2)/max(axis=-2)/' "$packages/mindyolo/models/losses/yolov8_loss.py"

install tensorflow keras-hub==0.25.1 tensorflow-recommenders==0.7.7 tf-keras==2.19.0 transformers==4.46.3 \
  filelock==4.7.0 fsspec==2026.9.0 huggingface-hub==0.26.5 pyyaml==6.0.5 regex==2026.12.32 safetensors==0.8.0 \
  tokenizers==0.20.3 tqdm==4.70.2

cp "$0" "$folder/installed"
