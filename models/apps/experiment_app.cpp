#include "models/apps/experiment_app.hpp"

#include <fmt/ranges.h>

namespace slender {
namespace {

void add_choice_flags(CLI::App& app, const Experiment& experiment, ExperimentOptions& choices) {
  app.add_option("--datasets", choices.datasets, "Names or paths, separated by commas or spaces")
      ->delimiter(',')
      ->type_name("LIST");
  app.add_option("--methods", choices.methods, "Likewise")
      ->delimiter(',')
      ->check(CLI::IsMember(paper_methods()))
      ->type_name("LIST");
  add_number(app, "seeds", choices.seeds, 1, 1'000, "How many seeds, counting from 0");
  add_number(app, "epochs", choices.epochs, 1, 1'000'000, "Overrides the preset's");
  app.add_option("--preset", choices.preset,
                 fmt::format("{}. The first is the default; quick takes a few minutes on two "
                             "cores",
                             fmt::join(experiment.presets, ", ")))
      ->check(CLI::IsMember(experiment.presets).description(""))
      ->type_name("NAME");
}

void add_grid_flags(CLI::App& app, GridOptions& grid) {
  add_path(app, "--out", grid.out, "The experiment's folder (default " + grid.out.string() + ")");
  add_number(app, "runs-per-gpu", grid.runs_per_gpu, 1, 128,
             "Runs in flight on each GPU (default 12)");
  app.add_option_function<std::string>(
         "--share", [&grid](const std::string& text) { grid.share = GridShare::read(text); },
         "Do part I of N of the grid, from 0 (default: as mpirun or Slurm says)")
      ->type_name("I/N");
}

void remove_unused_flags(CLI::App& app, const Experiment& experiment) {
  std::vector<std::string> unused = experiment.unused;
  const RunSpec declared;
  for (const RunSpec::Setting& setting : declared.settings()) {
    const bool is_the_plans = setting.group == Group::data || setting.group == Group::network;
    if (is_the_plans && std::ranges::count(experiment.settings, setting.name) == 0)
      unused.push_back(setting.name);
  }
  for (const std::string& name : unused) app.remove_option(app.get_option("--" + name));
}

}  // namespace

int run_experiment(const Experiment& experiment, int argc, const char* const* argv,
                   const std::function<void(CLI::App&)>& add_flags) {
  CLI::App app(experiment.purpose, experiment.name);
  Program program;
  ExperimentOptions choices{.preset = experiment.presets.front()};
  GridOptions grid{.out = "results/" + experiment.name, .experiment = experiment.name};
  add_choice_flags(app, experiment, choices);
  if (add_flags) add_flags(app);
  add_grid_flags(app, grid);
  program.add_flags(app,
                    {Group::data, Group::reading, Group::network, Group::device, Group::sources});
  remove_unused_flags(app, experiment);

  app.callback([&] {
    choices.context = program.context;
    choices.given = program.given;
    grid.console = program.context.console;
    grid.hardware = program.spec();
    const auto [folder, failures, waits_for_others] = run_grid(experiment.plan(choices), grid);
    if (waits_for_others) {
      grid.console.say(
          "This share is done. The last process to finish writes the report, as does `slender "
          "report {}`.",
          grid.out.string());
    } else {
      print_report(program, write_report(folder, experiment.report), grid.out, folder.missing());
    }
    if (!failures.empty())
      throw std::runtime_error(fmt::format("{} of the runs failed", failures.size()));
  });
  return program.run(app, argc, argv);
}

void print_report(const Program& program, const Report& report, const std::filesystem::path& folder,
                  const std::vector<std::string>& missing) {
  Json tables = Json::object();
  for (const Report::Block& block : report.blocks) {
    const auto* table = std::get_if<Table>(&block);
    if (table == nullptr) continue;
    tables[table->name] = {{"header", table->header}, {"rows", table->rows}};
    const bool is_appendix = table->name == "choices" || table->name.ends_with("each-run");
    if (!program.json && !is_appendix) fmt::print("{}\n", table->plain(report.notice));
  }
  if (program.json)
    print_json({{"report", (folder / "report.html").string()},
                {"notice", report.notice},
                {"figures_drawn", report.drawn},
                {"missing", missing},
                {"tables", tables}});
  announce_report(program, report, folder);
}

void announce_report(const Program& program, const Report& report,
                     const std::filesystem::path& folder) {
  const Console& console = program.context.console;
  console.say("Report: {}", (folder / "report.html").string());
  if (!report.drawn)
    console.say("Its figures are not drawn: install gnuplot, then run `slender report {}`.",
                folder.string());
}

}  // namespace slender
