#!/usr/bin/env bash
# Installs whichever of Chromium, Open MPI, code-server, MindSpore, TensorFlow, the model libraries, Ruff and mypy is missing;
# all but the first two go into $GRAPHSTEP_TOOLS.
# It needs Debian or a relative, micromamba, and a python3 that MindSpore 2.10 supports.
set -euo pipefail
tools="${GRAPHSTEP_TOOLS:?Set GRAPHSTEP_TOOLS to a folder outside the checkout}"
mkdir -p "$tools"

packages=()
command -v "${CHROMIUM:-chromium}" >/dev/null || packages+=(chromium fonts-dejavu-core fonts-liberation)
command -v mpirun >/dev/null || packages+=(openmpi-bin)
command -v ip >/dev/null || packages+=(iproute2)
if [ "${#packages[@]}" -gt 0 ]; then
  as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null
fi

# Each tool is checked by running it, so an install that was cut short is redone.
if ! PATH="$tools/cs/bin:$PATH" "$tools/cs/bin/code-server" --config /dev/null --version 2>/dev/null | grep '^4\.114\.0 '; then
  rm -rf "$tools/cs"
  micromamba create --yes --quiet --prefix "$tools/cs" --channel conda-forge code-server=4.114.0
fi

if ! "$tools/ms210/bin/python" -c 'import mindspore; assert mindspore.__version__ == "2.10.0"' 2>/dev/null; then
  python3 -m venv --clear "$tools/ms210"
  # MindSpore's eager operators fail under NumPy 2.
  "$tools/ms210/bin/python" -m pip install --quiet mindspore==2.10.0 'numpy<2'
fi

if ! "$tools/ms27/bin/python" -c 'import mindspore; assert mindspore.__version__ == "2.7.1"' 2>/dev/null; then
  python3 -m venv --clear "$tools/ms27"
  "$tools/ms27/bin/python" -m pip install --quiet mindspore==2.7.1 'numpy<2'
fi

if ! "$tools/tf219/bin/python" -c 'import tensorflow; assert tensorflow.__version__ == "2.19.0"' 2>/dev/null; then
  python3 -m venv --clear "$tools/tf219"
  "$tools/tf219/bin/python" -m pip install --quiet tensorflow-cpu==2.19.0 keras==3.16.0
fi

bash "$(dirname "$0")/install-model-libraries.sh" "$tools/ms210/bin/python" "$tools/models"

if ! "$tools/python-checks/bin/mypy" --version 2>/dev/null | grep '^mypy 2\.5\.0' || ! "$tools/python-checks/bin/ruff" --version; then
  python3 -m venv --clear "$tools/python-checks"
  "$tools/python-checks/bin/python" -m pip install --quiet ruff==0.17.8 mypy==2.5.0
fi
