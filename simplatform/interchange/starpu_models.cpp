#include "simplatform/interchange/starpu_models.hpp"

#include "simplatform/base/units.hpp"
#include "simplatform/interchange/starpu_bus.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>

namespace nodetwin {

namespace {

constexpr double starpu_microsecond = 1e-6;

/// The file is a tree of counts, each followed by that many parts. Its comments carry nothing.
class StarpuModelReader {
public:
  StarpuModelReader(const Text& text, const std::string& kernel)
      : text_(text), kernel_(kernel), rows_(starpu_rows(text)) {}

  std::vector<KernelModel> read(Warnings& warnings) {
    version_ = next_count();
    if (version_ < 42 || version_ > 45)
      throw InputError(rows_.front().where,
                       fmt::format("this StarPU kernel model has version {}; only 42 to 45 are known", version_));
    if (version_ < 44)
      read_by_kind();
    else
      read_combinations();
    if (next_ < rows_.size())
      throw InputError(rows_[next_].where, "this row is beyond what the counts above announce");
    if (left_out_)
      warnings.push_back(text_.file + ": models of parallel workers, of other kinds of device and multiple "
                                      "regressions are left out");
    std::vector<KernelModel> models;
    for (auto& [device, model] : models_)
      models.push_back(std::move(model));
    return models;
  }

private:
  const StarpuRow& next_row(std::size_t least, std::size_t most) {
    if (next_ == rows_.size())
      throw InputError(text_.at_offset(text_.content.size()), "the kernel model ends too early: the file is cut short");
    const StarpuRow& row = rows_[next_++];
    if (row.words.size() < least || row.words.size() > most)
      throw InputError(row.where, fmt::format("this row has {} figures where StarPU writes {}: the kernel model is "
                                              "damaged or cut short",
                                              row.words.size(), most));
    return row;
  }

  std::uint64_t next_count() {
    const StarpuRow& row = next_row(1, 1);
    return parse_count(row.words[0], row.where);
  }

  /// Empty for what nodetwin does not simulate.
  static std::string device_name(std::uint64_t type, std::uint64_t id, std::uint64_t cores) {
    if (cores != 1 || type > 2 || (type == 0 && id != 0))
      return "";
    return type == 0 ? "CPU" : host_name(type == 1 ? HostKind::Cuda : HostKind::OpenCL, id);
  }

  void read_by_kind() {
    for (std::uint64_t type = 0; type < 3 || next_ < rows_.size(); ++type)
      for (std::uint64_t id = 0, devices = next_count(); id < devices; ++id)
        for (std::uint64_t cores = 1, most = next_count(); cores <= most; ++cores)
          read_implementations(device_name(type, id, cores));
  }

  void read_combinations() {
    for (std::uint64_t left = next_count(); left > 0; --left) {
      std::string device;
      for (std::uint64_t part = 0, parts = next_count(); part < parts; ++part) {
        const std::uint64_t type = next_count();
        const std::uint64_t id = next_count();
        const std::uint64_t cores = next_count();
        device = parts == 1 ? device_name(type, id, cores) : "";
      }
      read_implementations(device);
    }
  }

  void read_implementations(const std::string& device) {
    for (std::uint64_t left = next_count(); left > 0; --left) {
      KernelModel model = read_implementation();
      if (model.history.empty() && !model.power && !model.power_offset)
        continue;
      model.device = device;
      if (device.empty())
        left_out_ = true;
      else if (const auto [known, is_new] = models_.try_emplace(device, model); !is_new)
        keep_fastest(known->second, model);
    }
  }

  static void keep_fastest(KernelModel& kept, const KernelModel& other) {
    std::map<std::optional<std::uint32_t>, std::size_t> places;
    for (std::size_t index = 0; index < kept.history.size(); ++index)
      places[kept.history[index].footprint] = index;
    for (const KernelSample& sample : other.history)
      if (const auto place = places.find(sample.footprint); place == places.end())
        kept.history.push_back(sample);
      else if (sample.mean_s < kept.history[place->second].mean_s)
        kept.history[place->second] = sample;
    const auto at_largest = [](const PowerLaw& law) {
      return law.a * std::pow(static_cast<double>(law.max_bytes), law.b) + law.c;
    };
    for (const auto law : {&KernelModel::power, &KernelModel::power_offset})
      if (other.*law && (!(kept.*law) || at_largest(*(other.*law)) < at_largest(*(kept.*law))))
        kept.*law = other.*law;
  }

  /// NaN where StarPU has no fit.
  static double coefficient(const StarpuRow& row, std::size_t column) {
    const std::optional<double> value = to_number(row.words[column]);
    return value ? *value : parse_number(row.words[column], row.where);
  }

  static std::optional<PowerLaw> fitted(const PowerLaw& law) {
    return std::isfinite(law.a + law.b + law.c) && law.min_bytes <= law.max_bytes ? std::optional(law) : std::nullopt;
  }

  KernelModel read_implementation() {
    const std::uint64_t entries = next_count();
    const StarpuRow& linear = next_row(9, 9);
    const StarpuRow& offset = next_row(3, 3);
    const std::uint64_t smallest = parse_count(linear.words[7], linear.where);
    const std::uint64_t largest = parse_count(linear.words[8], linear.where);
    KernelModel model{
        .kernel = kernel_,
        .origin = Origin::Imported,
        .power = fitted({coefficient(linear, 4) * starpu_microsecond, coefficient(linear, 5), 0, smallest, largest}),
        .power_offset = fitted({coefficient(offset, 0) * starpu_microsecond, coefficient(offset, 1),
                                coefficient(offset, 2) * starpu_microsecond, smallest, largest})};
    if (version_ >= 45 && next_row(1, 1000).words.size() > 1)
      left_out_ = true;
    for (std::uint64_t entry = 0; entry < entries; ++entry)
      if (const KernelSample sample = read_sample(); sample.count > 0)
        model.history.push_back(sample);
    return model;
  }

  KernelSample read_sample() {
    // Files of StarPU 1.1 may have no column of flops.
    const auto& [where, words] = next_row(version_ < 44 ? 7 : 8, 8);
    const std::size_t mean = words.size() - 5;
    const auto or_zero = [&row = rows_[next_ - 1]](std::size_t column) {
      return std::isnan(coefficient(row, column)) ? 0 : parse_number(row.words[column], row.where);
    };
    KernelSample sample{.footprint = to_footprint(words[0]),
                        .bytes = parse_count(words[1], where),
                        .flops = mean == 3 ? or_zero(2) : 0,
                        .mean_s = parse_number(words[mean], where) * starpu_microsecond,
                        .deviation_s = or_zero(mean + 1) * starpu_microsecond,
                        .count = parse_count(words.back(), where)};
    if (!sample.footprint)
      throw InputError(where, fmt::format("{} is not a footprint of 8 hexadecimal digits", quote(words[0])));
    return sample;
  }

  const Text& text_;
  const std::string& kernel_;
  std::vector<StarpuRow> rows_;
  std::size_t next_ = 0;
  std::uint64_t version_ = 0;
  bool left_out_ = false;
  std::map<std::string, KernelModel> models_;
};

} // namespace

std::vector<KernelModel> read_starpu_models(const Text& text, const std::string& kernel, Warnings& warnings) {
  return StarpuModelReader(text, kernel).read(warnings);
}

} // namespace nodetwin
