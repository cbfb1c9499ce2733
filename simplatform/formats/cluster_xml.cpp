#include "simplatform/formats/cluster_xml.hpp"

#include "simplatform/base/units.hpp"
#include "simplatform/model/props.hpp"

#include <fmt/format.h>

#include <cmath>

namespace nodetwin {

void write_cluster_xml(pugi::xml_node zone, const Platform& platform) {
  const Cluster& cluster = *platform.cluster;
  std::vector<const Host*> rails = platform.gpus();
  rails.push_back(platform.find_host("RAM"));
  for (const Host* host : rails) {
    pugi::xml_node node = zone.append_child("cluster");
    const auto set = [](pugi::xml_node element, const char* name, const std::string& value) {
      element.append_attribute(name).set_value(value.c_str());
    };
    set(node, "id", "network of " + host->name);
    set(node, "prefix", "n");
    set(node, "suffix", "/" + host->name);
    set(node, "radical", fmt::format("0-{}", cluster.machines - 1));
    set(node, "speed", fmt::format("{:.12g}Gf", host->speed_flops / 1e9));
    set(node, "bw", fmt::format("{:.12g}GBps", cluster.bandwidth_Bps / 1e9));
    // A route crosses two of these links.
    set(node, "lat", fmt::format("{:.12g}us", cluster.latency_s * 1e6 / 2));
    if (cluster.leaf_machines > 0 && cluster.machines % cluster.leaf_machines == 0) {
      const double spines =
          std::max(1.0, std::round(static_cast<double>(cluster.leaf_machines) / cluster.oversubscription));
      set(node, "topology", "FAT_TREE");
      set(node, "topo_parameters",
          fmt::format("2;{},{};1,{};1,1", cluster.leaf_machines, cluster.machines / cluster.leaf_machines, spines));
    }
    const auto add_figure = [&](std::string_view id, double value) {
      const pugi::xml_node figure = node.append_child("prop");
      set(figure, "id", std::string(id));
      set(figure, "value", fmt::to_string(value));
    };
    add_figure(prop::adapters, static_cast<double>(cluster.adapters));
    if (cluster.leaf_machines > 0) {
      add_figure(prop::leaf_machines, static_cast<double>(cluster.leaf_machines));
      add_figure(prop::oversubscription, cluster.oversubscription);
    }
  }
}

bool is_own_cluster(const XmlFile& xml, pugi::xml_node node) {
  return is_named(node, "cluster") && xml.attribute(node, "prefix") == "n" &&
         xml.attribute(node, "suffix").value_or("").starts_with('/');
}

void read_cluster_xml(const XmlFile& xml, pugi::xml_node node, Platform& platform) {
  const Location where = xml.locate(node);
  const std::string radical = xml.required(node, "radical");
  if (!radical.starts_with("0-"))
    throw InputError(where, fmt::format("radical={} must be 0-N, for N + 1 machines", quote(radical)));
  Cluster cluster{.machines = parse_count(radical.substr(2), where) + 1,
                  .bandwidth_Bps = parse_bandwidth(xml.required(node, "bw"), where),
                  .latency_s = 2 * parse_seconds(xml.required(node, "lat"), where)};
  for (const pugi::xml_node figure : elements_of(node)) {
    const std::string id = to_lower(xml.required(figure, "id"));
    const std::string value = xml.required(figure, "value");
    if (id == prop::adapters)
      cluster.adapters = parse_count(value, where);
    else if (id == prop::leaf_machines)
      cluster.leaf_machines = parse_count(value, where);
    else if (id == prop::oversubscription)
      cluster.oversubscription = parse_number(value, where);
  }
  if (platform.cluster && platform.cluster != cluster)
    throw InputError(
        where, "this <cluster> differs from the one before; edit them all alike, or use 'nodetwin compose --from'");
  platform.cluster = cluster;
}

} // namespace nodetwin
