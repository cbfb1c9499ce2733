if(NODETWIN_SIMULATOR)
  nodetwin_tests(machines LINK nodetwin_replay PROGRAMS nodetwin)
endif()
