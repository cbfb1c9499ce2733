#pragma once

#include "simplatform/model/platform.hpp"

#include <unordered_map>

namespace nodetwin {

/// The GPUs that a link or a queue serves alone: none if it is shared, two if it joins a pair.
using Owners = std::vector<std::string>;

/// Whom each link and each copy queue of a platform belongs to, told by the routes and never by a name.
///
/// A link belongs to the GPUs at which all its routes start or end. With one GPU that would be every link; there, one
/// that both uploads and downloads cross beside links of their own is the machine's. Link::owner overrules this.
class Ownership {
public:
  explicit Ownership(const Platform& platform);

  const Owners& of_link(const std::string& link) const { return links_.at(link); }
  const Owners& of_queue(const std::string& queue) const { return queues_.at(queue); }

private:
  void share_two_way_links(const Platform& platform, const Host& gpu);

  std::unordered_map<std::string, Owners> links_;
  std::unordered_map<std::string, Owners> queues_;
};

} // namespace nodetwin
