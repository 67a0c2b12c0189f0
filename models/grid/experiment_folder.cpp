#include "models/grid/experiment_folder.hpp"

#include "data/files/sha256.hpp"
#include "data/json/json_file.hpp"
#include "engine/io/atomic_file.hpp"
#include "models/run/context.hpp"

namespace slender {
namespace {

constexpr std::size_t kKeyLength = 20;
constexpr const char* kUnnamedCode = "0.1.0";  // which did not yet put its name on what it stored

std::string key_in(const std::string& arithmetic, const Job& job) {
  return sha256_of(to_text(Json::array({arithmetic, job.settings}), -1)).substr(0, kKeyLength);
}

}  // namespace

std::string describe_labels(const Json& labels) {
  std::string text;
  for (const auto& label : labels.items()) {
    if (!text.empty()) text += ", ";
    text += fmt::format("{} {}", label.key(), kinds::text_of(label.value()));
  }
  return text;
}

ExperimentFolder ExperimentFolder::begin(const std::filesystem::path& path,
                                         const std::string& experiment, const Plan& plan,
                                         const std::string& arithmetic) {
  if (is_at(path) && ExperimentFolder(path).experiment() != experiment) {
    throw InputError("`out`: {} belongs to {}; choose another folder", path.string(),
                     ExperimentFolder(path).experiment());
  }
  // The plan is written first, so a report without one is somebody else's.
  for (const char* name : {"report.html", "runs.csv", "result.json"}) {
    if (std::filesystem::exists(path / name) && !is_at(path))
      throw InputError("`out`: {} already holds a {}; choose another folder", path.string(), name);
  }
  // A run that is planned twice would count twice, and so narrow its interval.
  Json entries = Json::array();
  std::set<std::string> seen;
  for (const Job& job : plan.jobs) {
    Json entry{{"labels", job.labels}, {"key", key_in(arithmetic, job)}};
    if (!job.reduction.empty()) entry["reduction"] = job.reduction;
    if (seen.insert(to_text(entry)).second) entries.push_back(entry);
  }
  const Json stored{
      {"format_version", kFormatVersion}, {"experiment", experiment},    {"code", code_name()},
      {"arithmetic", arithmetic},         {"reduction", plan.reduction}, {"runs", entries}};
  write_atomically(path / "plan.json", to_text(stored));
  ExperimentFolder folder(path);
  folder.plan_ = stored;  // another process may have written its own by now
  folder.own_runs_only_ = true;
  return folder;
}

ExperimentFolder::ExperimentFolder(std::filesystem::path path)
    : path_(std::move(path)), plan_(read_json(path_ / "plan.json")) {
  if (!plan_.contains("experiment") || !plan_.contains("runs"))
    throw InputError("{} is not an experiment's plan", (path_ / "plan.json").string());
}

std::string ExperimentFolder::key_of(const Job& job) const { return key_in(arithmetic(), job); }

std::filesystem::path ExperimentFolder::own_file(const Job& job, const char* extension) const {
  return path_ / "runs" / fmt::format("{}-{}.{}", key_of(job), code_name(), extension);
}

void ExperimentFolder::store(const Job& job, const Json& result) const {
  const Json stored{{"format_version", kFormatVersion},
                    {"code", code_name()},
                    {"arithmetic", arithmetic()},
                    {"settings", job.settings},
                    {"result", result}};
  write_atomically(own_file(job, "json"), to_text(stored, -1));
  std::filesystem::remove(checkpoint_of(job));
}

std::map<std::string, ExperimentFolder::Files> ExperimentFolder::stored(bool own_only) const {
  std::map<std::string, Files> files;
  if (!std::filesystem::exists(path_ / "runs")) return files;
  for (const auto& entry : std::filesystem::directory_iterator(path_ / "runs")) {
    const std::filesystem::path& file = entry.path();
    const std::string name = file.stem();
    const std::string key = name.substr(0, name.find('-'));
    if (file.extension() != ".json" || key.size() != kKeyLength) continue;
    const std::string code = name == key ? kUnnamedCode : name.substr(kKeyLength + 1);
    if (!own_only || code == code_name()) files[key][code] = file;
  }
  return files;
}

std::set<std::string> ExperimentFolder::other_code() const {
  std::set<std::string> names;
  for (const auto& [key, files] : stored(/*own_only=*/false)) {
    for (const auto& [code, file] : files) names.insert(code);
  }
  names.erase(code_name());
  return names;
}

std::vector<std::string> ExperimentFolder::missing() const {
  const std::map<std::string, Files> present = stored(own_runs_only_);
  std::vector<std::string> names;
  for (const Json& entry : plan_["runs"]) {
    if (!present.contains(entry.at("key"))) names.push_back(describe_labels(entry.at("labels")));
  }
  return names;
}

ExperimentFolder::Contents ExperimentFolder::read() const {
  std::map<std::string, Files> present = stored(own_runs_only_);
  const std::string planner = plan_.value("code", kUnnamedCode);
  Contents contents;
  for (const Json& entry : plan_["runs"]) {
    const Files& files = present[entry.at("key")];
    if (files.empty()) continue;
    const std::string code = files.contains(planner) ? planner : files.rbegin()->first;
    Json run = read_json(files.at(code)).at("result");
    run.update(entry.at("labels"));
    run.update({{"code", code}, {"labels", entry["labels"]}});
    if (entry.contains("reduction")) run["reduction"] = entry["reduction"];
    contents.runs.push_back(run);
    ++contents.runs_by_code[code];
  }
  return contents;
}

}  // namespace slender
