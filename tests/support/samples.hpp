#pragma once

#include "simplatform/model/calibration.hpp"
#include "tests/support/support.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <random>

/// Sample files and platforms, and ways to vary them.
namespace nodetwin::testing {

/// A file under tests/, known by its bare name in messages.
inline Text sample_text(const std::string& path) {
  return {fs::path(path).filename(), read_text(source_dir() / "tests" / path).content};
}

/// Replaces every `from`, which must be there.
inline Text edited(Text text, const std::string& from, const std::string& to) {
  BOOST_TEST_REQUIRE(contains(text.content, from), from << " is not in " << text.file);
  boost::replace_all(text.content, from, to);
  return text;
}

/// Ends the text just before `mark`.
inline Text cut_at(Text text, const std::string& mark) {
  BOOST_TEST_REQUIRE(contains(text.content, mark));
  text.content.resize(text.content.find(mark));
  return text;
}

/// A platform with every kind of figure drawn at random. Some GPU pairs have routes of their own.
inline Platform random_platform(std::mt19937& random) {
  const auto draw = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  Platform platform = round_platform(1 + random() % 4, 1 + random() % 5, 1e12);
  platform.description = "a <b> & \"c\" 'd' µ 中";
  for (const Host* src : platform.hosts_of(HostKind::Cuda))
    for (const Host* dst : platform.hosts_of(HostKind::Cuda))
      if (src != dst && random() % 2 == 0) {
        platform.links.push_back({.name = src->name + "-" + dst->name});
        platform.routes.push_back({src->name, dst->name, {platform.links.back().name}});
      }
  for (Link& link : platform.links)
    if (link.name != "Share") {
      link.bandwidth_Bps = draw(1e8, 9e11);
      link.latency_s = draw(1e-7, 1e-3);
      link.spread = draw(0, 0.1);
      link.origin = static_cast<Origin>(random() % 3);
      link.copies = {.queue = link.name, .overlap = draw(0, 1)};
      link.copies.curve(MemoryKind::Pageable) = {{random() % 100, draw(1, 3)}, {100 + random(), draw(1, 9)}};
    }
  platform.find_link("RAM-CUDA0")->opposite = "CUDA0-RAM";
  platform.find_link("RAM-CUDA0")->duplex = draw(0.3, 1);
  return platform;
}

inline void check_same_matrix(const Matrix& actual, const Matrix& expected) {
  BOOST_TEST_REQUIRE(actual.nodes == expected.nodes);
  for (std::size_t cell = 0; cell < expected.cells.size(); ++cell)
    BOOST_CHECK_CLOSE(actual.cells[cell].value_or(-1), expected.cells[cell].value_or(-1), 1e-6);
}

} // namespace nodetwin::testing
