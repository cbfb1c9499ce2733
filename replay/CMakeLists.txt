# Object files, because schedulers and commands register themselves and nothing else names them.
nodetwin_sources(sources workload readers generators runtime schedulers study)
add_library(nodetwin_replay OBJECT ${sources})
target_link_libraries(nodetwin_replay PUBLIC nodetwin_simgrid ${CMAKE_DL_LIBS})

nodetwin_sources(sources cli)
add_executable(nodetwin ${sources})
target_link_libraries(nodetwin PRIVATE nodetwin_replay nodetwin_program)
