if(NODETWIN_SIMULATOR)
  nodetwin_tests(simgrid LINK nodetwin_simgrid PROGRAMS nodetwin)
endif()
