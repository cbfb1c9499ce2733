if(NOT NODETWIN_CALIBRATOR)
  return()
endif()

nodetwin_tests(calibrator SOURCES double.cpp LINK nodetwin_measure PROGRAMS nodetwin-calibrate)
# The double runs a million copies.
set_source_files_properties(double.cpp PROPERTIES COMPILE_OPTIONS -O1 SKIP_UNITY_BUILD_INCLUSION ON)

if(TARGET nodetwin_cuda)
  # The real calibrator, CUDA back end included, on a runtime that needs no GPU.
  add_executable(calibrate-on-stand-in stand_in_cuda.cpp "${PROJECT_SOURCE_DIR}/calibrator/main.cpp")
  target_link_libraries(calibrate-on-stand-in PRIVATE nodetwin_calibrate_commands nodetwin_cuda)
  set_target_properties(calibrate-on-stand-in PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  add_dependencies(calibrator_tests calibrate-on-stand-in)
  target_compile_definitions(calibrator_tests PRIVATE NODETWIN_HAS_CUDA)
endif()
if(TARGET nodetwin_opencl)
  target_compile_definitions(calibrator_tests PRIVATE NODETWIN_HAS_OPENCL)
  find_package(OpenCL REQUIRED)
  add_library(stand_in_opencl MODULE stand_in_opencl.cpp)
  target_link_libraries(stand_in_opencl PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
  add_dependencies(calibrator_tests stand_in_opencl)
endif()
