# Values, the fit and file formats. No SimGrid.
nodetwin_sources(sources base model fit formats interchange analysis)
add_library(nodetwin_core STATIC ${sources})
target_link_libraries(nodetwin_core PUBLIC fmt::fmt nlohmann_json::nlohmann_json Boost::headers
                                    PRIVATE pugixml::pugixml PkgConfig::hwloc ${CMAKE_DL_LIBS})

add_library(nodetwin_program STATIC program/command.cpp)
target_link_libraries(nodetwin_program PUBLIC nodetwin_core PRIVATE CLI11::CLI11)

if(NODETWIN_SIMULATOR)
  nodetwin_sources(sources simgrid)
  add_library(nodetwin_simgrid STATIC ${sources})
  target_link_libraries(nodetwin_simgrid PUBLIC nodetwin_core PRIVATE PkgConfig::SimGrid)
endif()
