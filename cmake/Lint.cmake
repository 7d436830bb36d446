# clang-tidy cannot read nvcc's command lines, so tools/scripts/lint.sh takes the flags for CUDA files from
# here. Only CMake knows where the toolkit is: the nvcc on PATH may be a script that lies elsewhere.

set(tidy_flags -xcuda -std=c++20 --cuda-path=${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT}
    --cuda-gpu-arch=sm_${ATOMLAB_SIM_ARCHITECTURE} --cuda-host-only -nocudalib -Wno-unknown-cuda-version
    -D_CG_CLUSTER_INTRINSICS_AVAILABLE -DSIMULATED
    -I${PROJECT_SOURCE_DIR}/common
    -I${PROJECT_SOURCE_DIR}/simulator/include -I${PROJECT_SOURCE_DIR}/tools -I${PROJECT_SOURCE_DIR}/tests)
foreach(folder IN LISTS CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES)
  list(APPEND tidy_flags -isystem${folder} -isystem${folder}/cccl)
endforeach()
list(JOIN tidy_flags "\n" tidy_flags)
file(WRITE ${PROJECT_BINARY_DIR}/lint-cuda/compile_flags.txt "${tidy_flags}\n")
