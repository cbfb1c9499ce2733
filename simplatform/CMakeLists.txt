# Values, the fit and file formats. No SimGrid.
nodetwin_sources(sources base model kernels edit fit formats sheets collectives interchange analysis)
add_library(nodetwin_core STATIC ${sources})
target_link_libraries(nodetwin_core PUBLIC fmt::fmt nlohmann_json::nlohmann_json Boost::headers
                                    PRIVATE pugixml::pugixml PkgConfig::hwloc ${CMAKE_DL_LIBS})

# The figures that we ship are built in, as C++ strings, so that no program depends on finding them.
function(nodetwin_build_in file include)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/platforms/${file}")
  file(READ "${PROJECT_SOURCE_DIR}/platforms/${file}" text)
  file(CONFIGURE OUTPUT generated/${include} CONTENT "R\"text(@text@)text\"\n" @ONLY)
endfunction()
nodetwin_build_in(data-sheets.json data_sheets.inc)
nodetwin_build_in(cublas-h200.txt cublas_h200.inc)
target_include_directories(nodetwin_core PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")

add_library(nodetwin_program STATIC program/child.cpp program/command.cpp program/file_plan.cpp)
target_link_libraries(nodetwin_program PUBLIC nodetwin_core PRIVATE CLI11::CLI11)

if(NODETWIN_SIMULATOR)
  if(NODETWIN_FAST_ENGINE)
    nodetwin_sources(sources simgrid engine fast guest)
  else()
    nodetwin_sources(sources simgrid engine public_only)
  endif()
  add_library(nodetwin_simgrid STATIC ${sources})
  target_link_libraries(nodetwin_simgrid PUBLIC nodetwin_core PRIVATE PkgConfig::SimGrid)

  # The installed library exports simplatform.hpp only. SimGrid keeps its callbacks past any dlclose().
  add_library(simplatform SHARED library/machine.cpp library/simulation.cpp)
  add_library(nodetwin::simplatform ALIAS simplatform)
  target_link_libraries(simplatform PRIVATE nodetwin_simgrid)
  target_link_options(simplatform PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/library/exports.map
                                          LINKER:-z,nodelete)
  target_compile_features(simplatform INTERFACE cxx_std_17)
  target_include_directories(simplatform INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/nodetwin>)
  set_target_properties(simplatform PROPERTIES OUTPUT_NAME nodetwin VERSION ${PROJECT_VERSION}
                                               SOVERSION ${PROJECT_VERSION_MAJOR})

  add_library(nodetwin-plugin MODULE library/plugin.cpp)
  target_link_libraries(nodetwin-plugin PRIVATE simplatform)
  set_target_properties(nodetwin-plugin PROPERTIES EXPORT_NAME plugin INSTALL_RPATH "$ORIGIN")
endif()
