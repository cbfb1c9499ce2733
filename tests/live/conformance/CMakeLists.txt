# The programs that hold the stand-in runtime to CUDA's rules.
nodetwin_sources(subjects program)
nodetwin_cuda_program(conformance ${subjects} registered_kernels.cpp)
if(TARGET nodetwin-cublas-12)
  nodetwin_sources(cublas_subjects cublas)
  target_sources(conformance PRIVATE ${cublas_subjects})
  target_compile_definitions(conformance PRIVATE NODETWIN_HAS_CUBLAS)
  target_link_libraries(conformance PRIVATE nodetwin-cublas-${CUDAToolkit_VERSION_MAJOR}
                                            nodetwin-cublasLt-${CUDAToolkit_VERSION_MAJOR})
endif()
nodetwin_cuda_program(rule-cases ../rule_cases.cpp program/observe.cpp registered_kernels.cpp)
set_source_files_properties(program/per_thread.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set(stand_in nodetwin-cudart-12)
nodetwin_cuda_program(cuda-12-cases ../cuda_12_cases.cpp)
foreach(program conformance rule-cases cuda-12-cases)
  target_compile_options(${program} PRIVATE -fno-sanitize=all -Wno-deprecated-declarations)
  target_link_options(${program} PRIVATE -fno-sanitize=all)
endforeach()

# The object files that define the calls which the stand-in offers, and the library that it stands in for.
file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/tests/cudart-objects.txt" CONTENT
     "$<JOIN:$<TARGET_OBJECTS:nodetwin_cudart_api>;$<TARGET_OBJECTS:nodetwin_cudart_12>,\n>\n")
target_compile_definitions(live_tests PRIVATE "NODETWIN_REAL_CUDART=\"${CUDA_cudart_LIBRARY}\""
                           NODETWIN_CUDA_RELEASE=${CUDAToolkit_VERSION_MAJOR})
