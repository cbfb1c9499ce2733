#include "simplatform/simgrid/copies.hpp"

#include "simplatform/base/isolated.hpp"
#include "simplatform/simgrid/simulation.hpp"

#include <cstring>
#include <utility>

namespace nodetwin {

namespace {

/// Issues each copy when the one before it on its stream has ended.
class StreamedCopies {
public:
  StreamedCopies(const Platform& platform, const std::vector<Copy>& copies, const std::vector<double>& issues_s,
                 bool waited)
      : simulation_(platform), copies_(copies), issues_s_(issues_s), waited_(waited), times_(copies.size()),
        next_(copies.size(), 0) {
    std::map<std::uint32_t, std::size_t> last_of_stream;
    std::vector<std::size_t> firsts;
    for (std::size_t index = 0; index < copies.size(); ++index) {
      const auto [last, is_first] = last_of_stream.emplace(waited ? 0 : copies[index].stream, index);
      if (is_first)
        firsts.push_back(index);
      else
        next_[std::exchange(last->second, index)] = index;
    }
    for (const std::size_t index : firsts)
      issue(index);
    simulation_.run();
  }

  const std::vector<CopyTimes>& times() const { return times_; }

private:
  void issue(std::size_t index) {
    const double issued_s = waited_ ? simulation_.now() : issues_s_.empty() ? 0 : issues_s_.at(index);
    if (issued_s > simulation_.now())
      return simulation_.at(issued_s, [this, index] { issue(index); });
    const Copy& copy = copies_[index];
    const Paths& paths = simulation_.paths();
    const Request request{.bytes = copy.bytes, .memory = copy.memory, .issued_s = issued_s, .stream = copy.stream};
    simulation_.copy(paths.node(copy.src), paths.node(copy.dst), request, [this, index](const Hop& hop) {
      times_[index] = {hop.start_s, hop.end_s};
      if (next_[index] != 0)
        issue(next_[index]);
    });
  }

  Simulation simulation_;
  const std::vector<Copy>& copies_;
  const std::vector<double>& issues_s_;
  bool waited_;
  std::vector<CopyTimes> times_;
  std::vector<std::size_t> next_;
};

std::vector<CopyTimes> simulate_in_child(const Platform& platform, const std::vector<Copy>& copies,
                                         const std::vector<double>& issues_s, bool waited) {
  const std::string bytes = run_isolated([&] {
    const StreamedCopies run(platform, copies, issues_s, waited);
    return std::string(reinterpret_cast<const char*>(run.times().data()), copies.size() * sizeof(CopyTimes));
  });
  std::vector<CopyTimes> times(copies.size());
  if (!times.empty())
    std::memcpy(times.data(), bytes.data(), bytes.size());
  return times;
}

} // namespace

std::vector<CopyTimes> simulate_copies(const Platform& platform, const std::vector<Copy>& copies,
                                       const std::vector<double>& issues_s) {
  return simulate_in_child(platform, copies, issues_s, false);
}

std::vector<CopyTimes> simulate_waited_copies(const Platform& platform, const std::vector<Copy>& copies) {
  return simulate_in_child(platform, copies, {}, true);
}

} // namespace nodetwin
