# What every target of the project has in common.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# Most compile time goes into third-party headers; unity files parse them once for many sources.
option(CMAKE_UNITY_BUILD "Compile sources in batches" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)

include_directories("${PROJECT_SOURCE_DIR}")
add_compile_definitions(NODETWIN_VERSION="${PROJECT_VERSION}")
# No fused multiply-add, so that a schedule is the same on every processor.
add_compile_options(-ffp-contract=off -fno-semantic-interposition
                    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wold-style-cast
                    -Wnon-virtual-dtor -Woverloaded-virtual)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 warns falsely inside std::string. In a unity file it also takes every source for a header.
  add_compile_options(-Wno-restrict -Wno-subobject-linkage)
endif()
if(NODETWIN_WERROR)
  add_compile_options(-Werror)
endif()
if(NODETWIN_SANITIZE)
  add_compile_options(-fsanitize=${NODETWIN_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${NODETWIN_SANITIZE})
  add_compile_definitions(NODETWIN_SANITIZED)
endif()

if(NODETWIN_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  if(NOT CMAKE_BUILD_TYPE STREQUAL "Fuzz")
    # This tree also runs the tests, which tracing every comparison would slow several times.
    add_compile_options(-fno-sanitize-coverage=trace-cmp,stack-depth,indirect-calls)
  endif()
endif()

# The programs find their platforms in the build tree as they do once installed.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/nodetwin")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/platforms" "${PROJECT_BINARY_DIR}/share/nodetwin/platforms" SYMBOLIC)

# Sets `result` to the .cpp files under the folders given after it.
function(nodetwin_sources result)
  list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()
