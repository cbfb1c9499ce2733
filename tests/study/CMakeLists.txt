if(NODETWIN_SIMULATOR)
  nodetwin_tests(study LINK nodetwin_replay PROGRAMS nodetwin)
endif()
