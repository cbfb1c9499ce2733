find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS unit_test_framework)

add_library(nodetwin_test_support STATIC support/main.cpp support/support.cpp)
target_link_libraries(nodetwin_test_support PUBLIC nodetwin_core Boost::unit_test_framework)
target_compile_definitions(nodetwin_test_support PRIVATE NODETWIN_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                         NODETWIN_BUILD_DIR="${PROJECT_BINARY_DIR}")
# Tests are many lines that run once: optimising them costs more than it saves.
add_compile_options(-O0)

# One Boost.Test program from the *_test.cpp files of the calling folder; each file is one suite and one CTest test.
function(nodetwin_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK;PROGRAMS")
  file(GLOB suites CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name}_tests ${suites} ${arg_SOURCES})
  target_link_libraries(${name}_tests PRIVATE nodetwin_test_support ${arg_LINK})
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  if(arg_PROGRAMS)
    add_dependencies(${name}_tests ${arg_PROGRAMS})
  endif()
  foreach(file IN LISTS suites)
    get_filename_component(suite "${file}" NAME_WE)
    string(REGEX REPLACE "_test$" "" short "${suite}")
    add_test(NAME ${name}.${short} COMMAND ${name}_tests --run_test=${suite} --log_level=message)
    set_tests_properties(${name}.${short} PROPERTIES TIMEOUT 600 SKIP_REGULAR_EXPRESSION "SKIPPED: ")
    if(NODETWIN_SANITIZE)
      # hwloc's PCI plugin leaks 1 KiB and is then unloaded, so no suppression can name it.
      set_tests_properties(${name}.${short} PROPERTIES ENVIRONMENT HWLOC_PLUGINS_BLACKLIST=hwloc_pci)
    endif()
  endforeach()
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  get_filename_component(folder "${folder}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
