#include "replay/tasks/readers/workflow_readers.hpp"

#include "replay/tasks/graph/builder.hpp"
#include "simplatform/base/json.hpp"
#include "simplatform/base/units.hpp"
#include "simplatform/formats/xml_file.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

namespace nodetwin {

namespace {

struct WorkflowJob {
  std::string id{};
  std::string kernel{};
  std::optional<double> seconds{};
  std::vector<std::string> inputs{};
  std::vector<std::string> outputs{};
  std::size_t line = 0;
};

struct Workflow {
  std::vector<WorkflowJob> jobs{};
  std::map<std::string, std::uint64_t> file_bytes{};
  std::set<std::pair<std::string, std::string>> edges{}; ///< (parent, child)
  bool uses_several_cores = false;
};

Workload workload_of(const Workflow& workflow, const std::string& file, Warnings& warnings) {
  if (workflow.jobs.empty())
    throw InputError({file}, "this workflow has no job");
  WorkloadBuilder builder(file, WorkloadBuilder::Dependencies::ExplicitOnly);
  std::map<std::string, DataId> data;
  const auto data_of = [&](const std::string& name) {
    const auto size = workflow.file_bytes.find(name);
    if (!data.contains(name))
      data[name] = builder.add_data(name, {size == workflow.file_bytes.end() ? 0 : size->second, builder.place("RAM")});
    return data[name];
  };
  std::map<std::string, TaskId> ids;
  for (const WorkflowJob& job : workflow.jobs) {
    if (!job.seconds)
      throw InputError({file, job.line}, fmt::format("job {} has no runtime, so it cannot be replayed", quote(job.id)));
    std::vector<Access> accesses;
    for (const auto& [names, mode] : {std::pair(&job.inputs, Mode::Read), {&job.outputs, Mode::Write}})
      for (const std::string& name : *names)
        accesses.push_back({data_of(name), mode});
    const GivenSeconds seconds{builder.place("CPU"), *job.seconds};
    const Task task{.type = builder.type({.kernel = builder.kernel(job.kernel)}, {&seconds, 1}),
                    .line = static_cast<std::uint32_t>(job.line)};
    if (!ids.emplace(job.id, builder.add_task(job.id, task, accesses)).second)
      throw InputError({file, job.line}, fmt::format("job {} is defined twice", quote(job.id)));
  }
  for (const auto& [parent, child] : workflow.edges) {
    if (!ids.contains(parent) || !ids.contains(child))
      throw InputError({file}, fmt::format("a dependency names {}, which is not a job",
                                           quote(ids.contains(parent) ? child : parent)));
    builder.add_dependency(ids[parent], ids[child]);
  }
  if (workflow.uses_several_cores)
    warnings.push_back(
        Location{file}.describe("some jobs ran on several cores; here each keeps its time and takes one"));
  return std::move(builder).finish();
}

/// A job also follows the one job that writes a file which it reads.
void add_file_edges(Workflow& workflow) {
  std::multimap<std::string_view, std::string_view> writers;
  for (const WorkflowJob& job : workflow.jobs)
    for (const std::string& output : job.outputs)
      writers.emplace(output, job.id);
  for (const WorkflowJob& job : workflow.jobs)
    for (const std::string& input : job.inputs)
      if (const auto writer = writers.find(input); writers.count(input) == 1 && writer->second != job.id)
        workflow.edges.emplace(writer->second, job.id);
}

WorkflowJob read_dax_job(const XmlFile& xml, pugi::xml_node node, Workflow& workflow) {
  WorkflowJob job{.id = xml.required(node, "id"),
                  .kernel = xml.attribute(node, "name").value_or(""),
                  .line = xml.locate(node).line};
  if (const auto runtime = xml.attribute(node, "runtime"))
    job.seconds = parse_seconds(*runtime, xml.locate(node));
  for (const pugi::xml_node child : elements_of(node)) {
    if (is_named(child, "profile") && equals_ignoring_case(xml.attribute(child, "key").value_or(""), "runtime"))
      job.seconds = parse_seconds(child.child_value(), xml.locate(child));
    if (!is_named(child, "uses"))
      continue;
    const std::string name = xml.attribute(child, "file").value_or(xml.attribute(child, "name").value_or(""));
    workflow.file_bytes[name] = parse_bytes(xml.attribute(child, "size").value_or("0") + "B", xml.locate(child));
    (equals_ignoring_case(xml.required(child, "link"), "input") ? job.inputs : job.outputs).push_back(name);
  }
  return job;
}

std::optional<JsonField> first_of(const JsonField& parent, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys)
    if (std::optional<JsonField> field = parent.find(key))
      return field;
  return std::nullopt;
}

std::vector<JsonField> items_of(const JsonField& parent, std::initializer_list<std::string_view> keys) {
  const std::optional<JsonField> list = first_of(parent, keys);
  return list ? list->items() : std::vector<JsonField>();
}

/// Up to schema 1.3 a size is in kilobytes.
void read_file_size(const JsonField& file, const std::string& name, Workflow& workflow) {
  if (const auto bytes = file.find("sizeInBytes"))
    workflow.file_bytes[name] = bytes->count();
  else if (const auto size = file.find("size"))
    workflow.file_bytes[name] = std::min(size->count(), GiB * KiB) * 1000;
}

void read_execution(const JsonField& task, WorkflowJob& job, Workflow& workflow) {
  if (const auto runtime = first_of(task, {"runtimeInSeconds", "runtime"}))
    job.seconds = runtime->non_negative();
  if (const auto cores = first_of(task, {"coreCount", "cores"}))
    workflow.uses_several_cores = workflow.uses_several_cores || cores->number() > 1;
}

WorkflowJob read_wfcommons_task(const JsonField& task, bool has_ids, Workflow& workflow) {
  WorkflowJob job{.id = task.at(has_ids ? "id" : "name").text()};
  job.kernel = first_of(task, {"category", "name"}).value_or(task.at(has_ids ? "id" : "name")).text();
  job.kernel = job.kernel.substr(0, job.kernel.rfind("_ID"));
  read_execution(task, job, workflow);
  for (const JsonField& parent : items_of(task, {"parents"}))
    workflow.edges.emplace(parent.text(), job.id);
  for (const JsonField& child : items_of(task, {"children"}))
    workflow.edges.emplace(job.id, child.text());
  for (const JsonField& input : items_of(task, {"inputFiles"}))
    job.inputs.push_back(input.text());
  for (const JsonField& output : items_of(task, {"outputFiles"}))
    job.outputs.push_back(output.text());
  for (const JsonField& file : items_of(task, {"files"})) {
    const std::string name = file.at("name").text();
    read_file_size(file, name, workflow);
    (equals_ignoring_case(file.at("link").text(), "input") ? job.inputs : job.outputs).push_back(name);
  }
  return job;
}

} // namespace

Workload read_dax(const Text& text, Warnings& warnings) {
  const XmlFile xml(text, "a DAX workflow");
  if (!is_named(xml.root(), "adag"))
    throw InputError(xml.locate(xml.root()),
                     fmt::format("the root element is {}, not a DAX workflow's <adag>", quote(xml.root().name())));
  Workflow workflow;
  for (const pugi::xml_node node : elements_of(xml.root()))
    if (is_named(node, "job"))
      workflow.jobs.push_back(read_dax_job(xml, node, workflow));
    else if (is_named(node, "child"))
      for (const pugi::xml_node parent : elements_of(node))
        workflow.edges.emplace(xml.required(parent, "ref"), xml.required(node, "ref"));
  add_file_edges(workflow);
  return workload_of(workflow, text.file, warnings);
}

Workload read_wfcommons(Text text, Warnings& warnings) {
  const std::string file = text.file;
  const JsonField root = JsonField::parse(std::move(text)).at("workflow");
  const std::optional<JsonField> specification = root.find("specification");
  Workflow workflow;
  std::map<std::string, std::size_t> places;
  for (const JsonField& task : items_of(specification.value_or(root), {"tasks", "jobs"})) {
    workflow.jobs.push_back(read_wfcommons_task(task, specification.has_value(), workflow));
    places[workflow.jobs.back().id] = workflow.jobs.size() - 1;
  }
  for (const JsonField& listed : items_of(specification.value_or(root), {"files"}))
    read_file_size(listed, listed.at("id").text(), workflow);
  for (const JsonField& task : items_of(root.find("execution").value_or(root), {specification ? "tasks" : ""}))
    if (const auto place = places.find(task.at("id").text()); place != places.end())
      read_execution(task, workflow.jobs[place->second], workflow);
  return workload_of(workflow, file, warnings);
}

} // namespace nodetwin
