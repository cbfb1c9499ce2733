# `cpack` in the build folder makes the Debian packages nodetwin and nodetwin-calibrate.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The nodetwin project" CACHE STRING "The Maintainer field of the Debian packages")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                                WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_SIMULATOR_PACKAGE_NAME nodetwin)
set(CPACK_DEBIAN_SIMULATOR_PACKAGE_SUGGESTS "libsimgrid-dev, python3-simgrid, nodetwin-calibrate")
set(CPACK_DEBIAN_SIMULATOR_DESCRIPTION "The simulator, its library, its SimGrid plugin and sample platforms.")

set(CPACK_DEBIAN_CALIBRATOR_PACKAGE_NAME nodetwin-calibrate)
set(CPACK_DEBIAN_CALIBRATOR_PACKAGE_SUGGESTS "nodetwin, opencl-icd")
set(CPACK_DEBIAN_CALIBRATOR_DESCRIPTION "The calibrator, which measures a machine. It does not need SimGrid.")

include(CPack)
