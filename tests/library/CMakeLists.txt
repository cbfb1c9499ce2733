# Python and an outside project cannot load a library that was built with sanitizers.
if(NODETWIN_SIMULATOR AND NOT NODETWIN_SANITIZE)
  nodetwin_tests(library LINK nodetwin_simgrid simplatform PROGRAMS nodetwin nodetwin-man nodetwin-plugin)
endif()
