#pragma once

#include "simplatform/model/platform.hpp"
#include <map>

namespace nodetwin {

/// platform.xml, and the host files `hostfile` (a rank on each GPU) and `hostfile.cores` (one on each core), by name.
std::map<std::string, std::string> export_smpi(const Platform& platform, Warnings& warnings);

} // namespace nodetwin
