if(NODETWIN_SIMULATOR)
  nodetwin_tests(report SOURCES browser.cpp LINK nodetwin_replay PROGRAMS nodetwin)
endif()
