if(NODETWIN_SIMULATOR)
  nodetwin_tests(validate PROGRAMS nodetwin)
endif()
