#pragma once

#include "simplatform/formats/xml_file.hpp"
#include "simplatform/model/platform.hpp"

/// A cluster in platform.xml: one <cluster> for each GPU of a machine, which joins that GPU of all the machines.

namespace nodetwin {

void write_cluster_xml(pugi::xml_node zone, const Platform& platform);
/// Whether a <cluster> is one of those.
bool is_own_cluster(const XmlFile& xml, pugi::xml_node node);
/// Takes the cluster's figures from one of them. Throws an InputError if they differ from an earlier one's.
void read_cluster_xml(const XmlFile& xml, pugi::xml_node node, Platform& platform);

} // namespace nodetwin
