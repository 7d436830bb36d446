# atomlab_wrap_runtime(HEADER OPTIONS): gives each function that this toolkit's runtime exports a
# wrapper with the signature that HEADER declares. It writes the linker's options to OPTIONS, and to
# the current binary folder:
#   runtime_wrappers.inc  ATOMLAB_WRAP(symbol, call, "name in reports", (parameters), arguments...)
#   runtime_overlap_wrappers.inc  the same, for the calls that let two items of work overlap
#   runtime_calls.inc     ATOMLAB_CALL(call), and a macro ATOMLAB_HAS_call
# A call is a symbol without _ptsz or _ptds, which mark a default stream for each thread.
function(atomlab_wrap_runtime header options_file)
  set(never_touch_a_device cudaRuntimeGetVersion cudaCreateChannelDesc)
  set(wrapped_by_hand cudaGetErrorName cudaGetErrorString __cudaPushCallConfiguration __cudaInitModule
      __cudaRegisterFatBinary __cudaRegisterFunction __cudaRegisterVar __cudaRegisterManagedVar)

  get_target_property(cudart CUDA::cudart_static IMPORTED_LOCATION)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header} ${cudart})
  execute_process(COMMAND ${CMAKE_NM} --defined-only --extern-only ${cudart}
                  OUTPUT_VARIABLE exported COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL " T (cuda|__cuda(Pop|GetKernel|Launch))[A-Za-z0-9_]*" symbols "${exported}")
  list(TRANSFORM symbols REPLACE " T " "")
  list(REMOVE_ITEM symbols ${never_touch_a_device} ${wrapped_by_hand})

  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE includes)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -E -P -w -xc++ -D__CUDA_API_VERSION_INTERNAL ${includes} ${header}
                  OUTPUT_VARIABLE source COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE "[ \t\n]+" " " source "${source}")
  string(REGEX MATCHALL "cudaError_t [A-Za-z0-9_]+ ?\\([^;{]*\\)" declarations "${source}")
  set(calls "")
  foreach(declaration IN LISTS declarations)
    string(REGEX MATCH "^cudaError_t ([A-Za-z0-9_]+) ?\\((.*)\\)$" ignored "${declaration}")
    set(symbol ${CMAKE_MATCH_1})
    string(REGEX REPLACE " ?=[^,]*|^ ?void ?$" "" parameters_of_${symbol} "${CMAKE_MATCH_2}")
    string(REGEX REPLACE "_pt(sz|ds)$" "" call ${symbol})
    list(APPEND calls ${call})
  endforeach()
  list(REMOVE_DUPLICATES calls)

  set(wrappers "")
  set(overlap_wrappers "")
  set(wrapped ${wrapped_by_hand})
  foreach(symbol IN LISTS symbols)
    if(NOT DEFINED parameters_of_${symbol})
      message(WARNING "${header} does not declare ${symbol}, so the simulator cannot refuse that call")
      continue()
    endif()
    set(parameters "${parameters_of_${symbol}}")
    string(REGEX REPLACE "[^,]*[ *]([A-Za-z0-9_]+) ?(,|$)" ", \\1" arguments "${parameters}")
    string(REGEX REPLACE "_pt(sz|ds)$" "" call ${symbol})
    string(REGEX REPLACE "^__|_v[0-9]$" "" name ${call})
    set(group wrappers)
    if(call MATCHES "^cuda(StreamCreate|LaunchKernelExC|GraphLaunch)")
      set(group overlap_wrappers)
    endif()
    string(APPEND ${group} "ATOMLAB_WRAP(${symbol}, ${call}, \"${name}\", (${parameters})${arguments})\n")
    list(APPEND wrapped ${symbol})
  endforeach()
  file(CONFIGURE OUTPUT runtime_wrappers.inc CONTENT "${wrappers}")
  file(CONFIGURE OUTPUT runtime_overlap_wrappers.inc CONTENT "${overlap_wrappers}")
  # The linker must be able to leave these out.
  get_filename_component(folder ${header} DIRECTORY)
  set_source_files_properties(${folder}/wrap/overlap_wrappers.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

  set(table "")
  foreach(call IN LISTS calls)
    string(APPEND table "ATOMLAB_CALL(${call})\n#define ATOMLAB_HAS_${call}  // NOLINT\n")
  endforeach()
  file(CONFIGURE OUTPUT runtime_calls.inc CONTENT "${table}")

  list(TRANSFORM wrapped REPLACE ".+" "--wrap=\\0")
  string(JOIN "\n" options ${wrapped}
    # Every program needs special_wrappers.cpp and stand_ins.cpp.
    --undefined=__wrap_cudaGetErrorName --undefined=dlopen
    # The device keeps pointers into a shared library that has the wrappers.
    "-z nodelete"
    # The linker need not find the simulator's own libraries, and conda's cannot.
    --allow-shlib-undefined "")
  file(CONFIGURE OUTPUT ${options_file} CONTENT "${options}")
endfunction()
