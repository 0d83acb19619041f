#!/usr/bin/env bash
# Installs whichever of Chromium, Open MPI, code-server and its Python extension, MindSpore, TensorFlow, PyTorch, the model libraries, Ruff and mypy is missing;
# all but the first two go into $GRAPHSTEP_TOOLS.
# It needs Debian or a relative, micromamba, and a python3 that MindSpore 2.10 supports.
set -euo pipefail
tools="${GRAPHSTEP_TOOLS:?Set GRAPHSTEP_TOOLS to a folder outside the checkout}"
mkdir -p "$tools"

system_packages() {
  local packages=() as_root=()
  command -v "${CHROMIUM:-chromium}" >/dev/null || packages+=(chromium fonts-dejavu-core fonts-liberation)
  command -v mpirun >/dev/null || packages+=(openmpi-bin)
  command -v ip >/dev/null || packages+=(iproute2)
  [ "${#packages[@]}" -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null
}

# Each tool is checked by running it, so an install that was cut short is redone.
code_server() {
  PATH="$tools/cs/bin:$PATH" "$tools/cs/bin/code-server" --config /dev/null --version 2>/dev/null | grep '^4\.114\.0 ' && return
  rm -rf "$tools/cs"
  micromamba create --yes --quiet --prefix "$tools/cs" --channel conda-forge code-server=4.114.0
}

# environment FOLDER REQUIREMENT...
environment() {
  python3 -m venv --clear "$tools/$1"
  "$tools/$1/bin/python" -m pip install --quiet "${@:2}"
}

# imports FOLDER MODULE VERSION
imports() { "$tools/$1/bin/python" -c "import $2; assert $2.__version__ == '$3'" 2>/dev/null; }

mindspore_and_models() {
  # MindSpore's eager operators fail under NumPy 2.
  { imports ms210 mindspore 2.10.0 && imports ms210 pytest 8.4.2; } || environment ms210 mindspore==2.10.0 'numpy<2' pytest==8.4.2
  bash "$(dirname "$0")/install-model-libraries.sh" "$tools/ms210/bin/python" "$tools/models"
}

older_mindspore() { imports ms27 mindspore 2.7.1 || environment ms27 mindspore==2.7.1 'numpy<2'; }

oldest_mindspore() {
  imports ms20 mindspore 2.0.0 && return
  rm -rf "$tools/ms20"
  micromamba create --yes --quiet --prefix "$tools/ms20" --channel conda-forge python=3.9 pip
  "$tools/ms20/bin/python" -m pip install --quiet mindspore==2.0.0 'numpy<1.24' 'pillow<10' 'protobuf<3.21'
}

pytorch() {
  imports torch torchvision 0.28.0 && return
  rm -rf "$tools/torch"
  micromamba create --yes --quiet --prefix "$tools/torch" --channel conda-forge python=3.11 pytorch-cpu=2.13.0 torchvision=0.28.0 'numpy<2'
}

python_extension() {
  [ -f "$tools/pyext/share/code-server/extensions/ms-python.python-2023.14.0/package.json" ] && return
  rm -rf "$tools/pyext"
  micromamba create --yes --quiet --prefix "$tools/pyext" --channel conda-forge --no-deps vscode-python=2023.14.0
}

# Two runs of micromamba would wait for each other's lock.
conda_tools() { code_server; python_extension; oldest_mindspore; pytorch; }

tensorflow() { imports tf219 tensorflow 2.19.0 || environment tf219 tensorflow-cpu==2.19.0 keras==3.16.0; }

python_checks() {
  "$tools/python-checks/bin/mypy" --version 2>/dev/null | grep '^mypy 2\.5\.0' && "$tools/python-checks/bin/ruff" --version && return
  environment python-checks ruff==0.17.8 mypy==2.5.0
}

# The installs share no folder, so one can unpack while another downloads.
declare -A installs
for install in system_packages conda_tools mindspore_and_models older_mindspore tensorflow python_checks; do
  "$install" &
  installs[$install]=$!
done
status=0
for install in "${!installs[@]}"; do
  wait "${installs[$install]}" && continue
  echo "Could not install: $install" >&2
  status=1
done
exit "$status"
