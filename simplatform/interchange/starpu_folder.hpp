#pragma once

#include "simplatform/model/calibration.hpp"
#include <map>

/// StarPU's sampling folder: bus/HOST.* and codelets/VERSION/KERNEL.HOST.
namespace nodetwin {

/// `folder` is the sampling folder, its bus/ folder, or a folder that holds it as sampling/ or .starpu/sampling/.
/// `host` may be empty if the folder has only one.
Calibration import_starpu_folder(const std::filesystem::path& folder, const std::string& host, Warnings& warnings);

/// The host that a file such as HOST.bandwidth belongs to.
std::optional<std::string> starpu_host_of(const std::string& file_name);

/// The content of bus/HOST.*, by path inside the sampling folder.
std::map<std::string, std::string> export_starpu(const Calibration& calibration, const std::string& host,
                                                 Warnings& warnings);

} // namespace nodetwin
