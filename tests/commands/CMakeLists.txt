if(NODETWIN_SIMULATOR)
  nodetwin_tests(commands PROGRAMS nodetwin)
endif()
