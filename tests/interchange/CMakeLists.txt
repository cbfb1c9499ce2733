if(NODETWIN_SIMULATOR)
  nodetwin_tests(interchange LINK nodetwin_simgrid PROGRAMS nodetwin)
endif()
