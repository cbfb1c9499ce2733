if(NODETWIN_SIMULATOR)
  nodetwin_tests(streams LINK nodetwin_replay SQLite::SQLite3 PROGRAMS nodetwin)
endif()
