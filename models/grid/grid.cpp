#include "models/grid/grid.hpp"

#include <fmt/ranges.h>

#include <chrono>
#include <deque>
#include <future>
#include <mutex>
#include <utility>

namespace slender {
namespace {

// What the workers share.
class JobQueue {
 public:
  JobQueue(const std::vector<const Job*>& jobs, const std::vector<Device>& devices,
           const ExperimentFolder& folder, std::string precision, Console console)
      : waiting_(jobs.begin(), jobs.end()),
        total_(static_cast<int>(jobs.size())),
        folder_(folder),
        precision_(std::move(precision)),
        console_(std::move(console)) {
    for (const Job* job : jobs) cost_left_ += job->likely_epochs * job->epoch_cost;
    for (const Device& device : devices) pools_.push_back(device.backend().pool);
  }

  // Ends when no job waits, or when one does not fit beside the others' jobs.
  void work_beside_others(const Device& device) {
    const Job* last = nullptr;
    while (const Job* job = take()) {
      free_outgrown_memory(device, *job, std::exchange(last, job));
      try {
        run(*job, device);
      } catch (const OutOfMemory&) {
        release_idle_memory();
        const std::scoped_lock lock(mutex_);
        put_off_.push_back(job);
        return;
      }
    }
  }

  // Does whatever is left, once no other worker runs.
  void work_alone(const Device& device) {
    waiting_.insert(waiting_.end(), put_off_.begin(), put_off_.end());
    if (!waiting_.empty()) release_idle_memory();
    const Job* last = nullptr;
    while (const Job* job = take()) {
      free_outgrown_memory(device, *job, std::exchange(last, job));
      try {
        run(*job, device);
      } catch (const OutOfMemory& error) {
        finish(*job, 0, error.what());
      }
    }
  }

  std::vector<std::string> failures;

 private:
  const Job* take() {
    const std::scoped_lock lock(mutex_);
    if (waiting_.empty()) return nullptr;
    const Job* job = waiting_.front();
    waiting_.pop_front();
    return job;
  }

  // Any failure but a lack of memory is the job's own.
  void run(const Job& job, const Device& device) {
    int epochs = 0;
    try {
      const JobSite site{.device = device,
                         .checkpoint = folder_.checkpoint_of(job),
                         .tick = [&] { count_epoch(job, ++epochs); },
                         .precision = precision_};
      folder_.store(job, job.run(site));
      finish(job, epochs, "");
    } catch (const OutOfMemory&) {
      throw;
    } catch (const std::exception& error) {
      finish(job, epochs, error.what());
    }
  }

  // Each cudaFree may wait for the whole card, so a card's idle blocks stay until it is full. The
  // host gives no such warning, and freeing costs it nothing.
  static void free_outgrown_memory(const Device& device, const Job& job, const Job* last) {
    if (device.is_cuda() || last == nullptr) return;
    const auto differs = [&](const char* label) {
      return job.labels.value(label, Json()) != last->labels.value(label, Json());
    };
    if (differs("dataset") || differs("model")) device.backend().pool->release_idle_blocks();
  }

  void release_idle_memory() const {
    for (const std::shared_ptr<Pool>& pool : pools_) pool->release_idle_blocks();
  }

  void count_epoch(const Job& job, int epoch) {
    const std::scoped_lock lock(mutex_);
    cost_done_ += job.epoch_cost;
    if (epoch <= job.likely_epochs) cost_left_ -= job.epoch_cost;
    if (has_sampled_enough()) estimate_once();
  }

  void finish(const Job& job, int epochs, const std::string& failure) {
    const std::scoped_lock lock(mutex_);
    cost_left_ -= std::max(job.likely_epochs - epochs, 0) * job.epoch_cost;
    if (!failure.empty())
      failures.push_back(fmt::format("{}: {}", describe_labels(job.labels), failure));
    if (cost_done_ > 0 && seconds() > kSampledShare * seconds_left()) estimate_once();
    if (!bar_) bar_.emplace("Run", total_, console_.quiet);
    bar_->update(++done_, describe_labels(job.labels), seconds_left());
  }

  // The first moments go to loading data, and would make a long grid look far longer.
  static constexpr double kSampledShare = 1.0 / 300;
  bool has_sampled_enough() const {
    return seconds() > std::max(3.0, kSampledShare * seconds_left());
  }

  void estimate_once() {
    if (!std::exchange(estimated_, true))
      console_.say("Estimated time: about {}; early stopping decides the rest.",
                   clock_time(seconds_left()));
  }

  double seconds_left() const {
    return cost_done_ > 0 ? seconds() * std::max(cost_left_, 0.0) / cost_done_ : 0;
  }

  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

  std::deque<const Job*> waiting_;
  std::deque<const Job*> put_off_;
  int total_;
  const ExperimentFolder& folder_;
  std::vector<std::shared_ptr<Pool>> pools_;  // every worker's
  std::string precision_;
  Console console_;
  std::optional<Progress> bar_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  int done_ = 0;
  double cost_done_ = 0;
  double cost_left_ = 0;
  bool estimated_ = false;
};

// A machine whose driver has failed looks like one without cards.
void refuse_silent_move_to_cpu(const GridOptions& options) {
  if (options.hardware.device != "auto" || !ExperimentFolder::is_at(options.out)) return;
  if (ExperimentFolder(options.out).arithmetic().starts_with("cuda"))
    throw InputError(
        "{} was planned for CUDA, and no card works here; to plan it for the CPU instead, give "
        "`device cpu`",
        options.out.string());
}

// Shares are cut from the whole plan, since processes that start late see more runs finished.
std::vector<const Job*> jobs_to_do(const Plan& plan, const ExperimentFolder& folder,
                                   const GridShare& share) {
  std::set<std::string> keys;
  std::vector<const Job*> jobs;
  for (const Job& job : plan.jobs) {
    const bool own = std::ssize(keys) % share.count == share.index;
    const bool repeated = !keys.insert(folder.key_of(job)).second;
    if (own && !repeated && !folder.holds(job)) jobs.push_back(&job);
  }
  // Long jobs go first, or one would be left running alone. Short ones keep their order, in which
  // neighbours share their data.
  const auto tens_of_minutes = [](const Job* job) {
    return std::floor(job->likely_seconds() / 600);
  };
  std::ranges::stable_sort(jobs, std::greater(), tens_of_minutes);
  return jobs;
}

}  // namespace

std::vector<std::string> run_jobs(const std::vector<const Job*>& jobs,
                                  const ExperimentFolder& folder,
                                  const std::vector<std::function<Device()>>& workers,
                                  const Console& console, const std::string& precision) {
  if (jobs.empty()) return {};
  // Devices outlive all the threads, since closing one waits for the whole card.
  std::vector<Device> devices;
  for (std::size_t i = 0; i < std::min(workers.size(), jobs.size()); ++i)
    devices.push_back(workers[i]());
  JobQueue queue(jobs, devices, folder, precision, console);
  if (devices.size() > 1) {
    // A worker whose thread cannot start is deferred, and then works on this one.
    constexpr auto kPolicy = std::launch::async | std::launch::deferred;
    std::vector<std::future<void>> threads;
    threads.reserve(devices.size());
    for (const Device& device : devices)
      threads.push_back(std::async(kPolicy, [&] { queue.work_beside_others(device); }));
    for (auto& thread : threads) thread.get();
  }
  queue.work_alone(devices.front());
  return queue.failures;
}

GridOutcome run_grid(const Plan& plan, const GridOptions& options) {
  const Console& console = options.console;
  const GridShare share = options.share ? *options.share : GridShare::from_environment();
  require(share.index >= 0 && share.index < share.count, "grid: share {} of {}", share.index,
          share.count);
  const WorkerPool pool =
      WorkerPool::plan(options.hardware, options.runs_per_gpu, share.count > 1, console);
  if (pool.arithmetic.starts_with("cpu")) refuse_silent_move_to_cpu(options);
  const auto folder =
      ExperimentFolder::begin(options.out, options.experiment, plan, pool.arithmetic);

  const std::vector<const Job*> jobs = jobs_to_do(plan, folder, share);
  if (const std::set<std::string> others = folder.other_code(); !others.empty() && !jobs.empty())
    console.note(fmt::format(
        "{} holds runs made by other code ({}), whose results may differ. This is {}, so it runs "
        "them again, and keeps their files",
        options.out.string(), fmt::join(others, ", "), code_name()));
  console.say("This is process {} of {}, with {} runs still to do, up to {} at a time.",
              share.index + 1, share.count, jobs.size(), pool.workers.size());

  const std::vector<std::string> failures =
      run_jobs(jobs, folder, pool.workers, console, options.hardware.precision);
  for (const std::string& failure : failures) console.write_line("error: " + failure);
  return {folder, failures, share.count > 1 && !folder.missing().empty()};
}

}  // namespace slender
