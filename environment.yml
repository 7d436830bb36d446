# A CUDA toolkit and every library, without root:
#   conda env create -f environment.yml && conda activate atomlab
name: atomlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-nvcc>=12.4,<14
  - cuda-profiler-api  # a header that many programs include
  - cmake>=3.25
  - ninja
  - cli11
  - elfutils
  - fmt
  - git  # fetches Zydis
  - gtest
  - nlohmann_json
  - mdbook=0.5  # these two are for ./run.sh site
  - python>=3.11
