#include "models/apps/commands.hpp"
#include "models/apps/flags.hpp"

int main(int argc, char** argv) {
  using namespace slender;
  CLI::App app("Trains networks to a chosen effective rank.", "slender");
  app.set_version_flag("--version", "slender " SLENDER_VERSION);
  app.require_subcommand(1);

  CommonOptions options;
  const auto add_command = [&](const char* name, const char* help, std::function<void()> run) {
    CLI::App* command = app.add_subcommand(name, help)->callback(std::move(run));
    add_common_flags(*command, options);
    return command;
  };

  std::string dataset = "fashion-mnist";
  TrainConfig config;
  CLI::App* train =
      add_command("train", "Train one network", [&] { train_command(options, dataset, config); });
  train
      ->add_option("--dataset", dataset,
                   "synthetic, mnist, fashion-mnist (default), cifar10, or a path")
      ->type_name("NAME|DIR");
  add_training_flags(*train, config);

  CLI::App* data = app.add_subcommand("data", "Manage the named data sets")->require_subcommand(1);
  CLI::App* fetch = data->add_subcommand("fetch", "Download one")->callback([&] {
    fetch_command(options, dataset);
  });
  fetch->add_option("name", dataset, "mnist, fashion-mnist or cifar10")->required();
  add_common_flags(*fetch, options);

  std::string folder;
  add_command("report", "Draw a folder's report again, merging an experiment's runs",
              [&] { report_command(options, folder); })
      ->add_option("folder", folder, "A run's, an experiment's or a report's")
      ->required();

  add_command("demo", "Compare Dropout with IDRR+Dropout on Fashion-MNIST",
              [&] { demo_command(options); });
  add_command("doctor", "Check this machine's devices against the CPU",
              [&] { doctor_command(options); });

  return run_app(app, argc, argv);
}
