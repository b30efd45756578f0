// MemShield's tables 1 and 2, the cost of one fault, and the cost in memory.
#include "bench/shield/suite.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "bench/child.h"
#include "bench/shield/databases.h"
#include "bench/vault/daemon_process.h"
#include "vault/protocol/page.h"

namespace pxc::bench {
namespace {

constexpr std::array<size_t, 4> kWindows = {32, 16, 8, 4};
constexpr std::array<size_t, 3> kInstances = {1, 2, 4};
// This is about the size of the paper's linux-5.0.tar.gz.
constexpr uint64_t kArchiveSize = 155 * kMiB;

struct Program {
  std::string name;
  Command timed;
  Command checked;  // run to compare outputs, if `timed` has no output
  size_t runs;
  // The paper's seconds, as its tables have them.
  double baseline;
  std::array<double, kWindows.size()> byWindow;
  std::array<double, kInstances.size()> baselineByInstances;
  std::array<double, kInstances.size()> byInstances;
};

// The time of each run, in seconds.
struct Times {
  std::vector<double> plain;
  std::vector<double> shielded;
};

class ShieldSuite {
 public:
  ShieldSuite(Run& run, std::string name, const std::string& engine, size_t scaleDown)
      : run_(run), suite_(std::move(name)), scaleDown_(scaleDown), daemon_(engine) {}

  void measure() {
    if (run_.wants(suite_ + "/fault")) measureFault();
    if (run_.wants(suite_ + "/memory")) measureMemory();
    if (run_.wants(suite_ + "/stack-starts")) measureStackStarts();
    measureDatabase("sqlite",
                    [&](const Launcher& launch) { return timeSqlite(launch, 100'000 / scaleDown_); });
    measureDatabase("redis", [&](const Launcher& launch) {
      return timeRedis(launch, 20'000 / scaleDown_, daemon_.socket() + ".redis");
    });
    if (!run_.wantsAnyOf(suite_ + "/table-")) return;
    const MemoryFile archive = MemoryFile::ofRandomBytes(kArchiveSize / scaleDown_);
    const MemoryFile sample = MemoryFile::ofRandomBytes(4 * kMiB / scaleDown_);
    const std::vector<Program> programs = programsOn(archive.path(), sample.path());
    for (const Program& program : programs) {
      for (size_t i = 0; i < kWindows.size(); ++i)
        measureCell(fmt::format("table-1/{}/{}", program.name, kWindows[i]), program, kWindows[i], 1,
                    program.byWindow[i] / program.baseline);
    }
    for (const Program& program : programs) {
      for (size_t i = 0; i < kInstances.size(); ++i)
        measureCell(fmt::format("table-2/{}/{}", program.name, kInstances[i]), program, 4, kInstances[i],
                    program.byInstances[i] / program.baselineByInstances[i]);
    }
  }

 private:
  Command load(const char* work, size_t count) const {
    return {siblingProgram("pixelcrypt-bench-load"), work, std::to_string(count / scaleDown_)};
  }

  Command shielded(size_t window, Command command) const {
    command.insert(command.begin(), {siblingProgram("pixelcrypt-shield"), "--socket", daemon_.socket(),
                                     "--window", std::to_string(window), "--"});
    return command;
  }

  // The last two programs do fewer operations than the paper's, which only gives start-up more weight. qsort
  // has more runs, since in a small window its time depends on the random offset of its stack within a page.
  std::vector<Program> programsOn(const std::string& archive, const std::string& sample) const {
    return {{"aes",
             {"openssl", "enc", "-aes-256-cbc", "-in", archive, "-out", "/dev/null", "-k", "pass"},
             {"openssl", "enc", "-aes-256-cbc", "-in", sample, "-nosalt", "-k", "pass"},
             3,
             0.30,
             {1.76, 1.94, 16.64, 35.23},
             {0.30, 0.30, 0.31},
             {35.23, 36.77, 39.91}},
            {"sha512",
             {"sha512sum", archive},
             {},
             3,
             0.44,
             {0.47, 0.48, 4.39, 4.58},
             {0.44, 0.46, 0.48},
             {4.58, 4.82, 5.28}},
            {"qsort",
             load("qsort", 250),
             {},
             10,
             4.67,
             {6.07, 6.08, 6.10, 64.35},
             {4.67, 4.74, 4.94},
             {64.35, 67.26, 73.37}},
            {"crypt",
             load("crypt", 200),
             {},
             3,
             4.76,
             {12.53, 12.56, 12.56, 12.52},
             {4.76, 4.81, 5.03},
             {12.52, 13.15, 15.04}}};
  }

  Result meanSeconds(const std::string& name, std::span<double> times) {
    const auto count = static_cast<double>(times.size());
    const double mean = std::accumulate(times.begin(), times.end(), 0.0) / count;
    double squares = 0;
    for (const double time : times) squares += (time - mean) * (time - mean);
    run_.once(name + "/deviation", "s", [&] { return std::sqrt(squares / (count - 1)); });
    run_.once(name + "/median", "s", [&] { return medianOf(times); });
    return run_.once(name, "s", [&] { return mean; });
  }

  // Each shielded run follows an unshielded one, so that a machine that drifts affects both.
  Times timesOf(const Program& program, size_t window, size_t instances) const {
    const auto requireSame = [&](const Timing& plain, const Timing& under) {
      if (plain.output != under.output)
        fail(PXC_ERROR_INTERNAL, "{} gave different output under the shield", program.name);
    };
    if (!program.checked.empty())
      requireSame(timeCommand(program.checked), timeCommand(shielded(window, program.checked), instances));
    Times times;
    for (size_t i = 0; i < program.runs; ++i) {
      const Timing plain = timeCommand(program.timed, instances);
      const Timing under = timeCommand(shielded(window, program.timed), instances);
      requireSame(plain, under);
      times.plain.push_back(plain.seconds);
      times.shielded.push_back(under.seconds);
    }
    return times;
  }

  void measureCell(const std::string& cell, const Program& program, size_t window, size_t instances,
                   double papers) {
    const std::string name = suite_ + "/" + cell;
    if (!run_.wantsUnder(name)) return;
    Times& times = times_[{program.name, window, instances}];
    if (times.plain.empty()) times = timesOf(program, window, instances);
    const Result baseline = meanSeconds(name + "/baseline", times.plain);
    const Result time = meanSeconds(name + "/shielded", times.shielded);
    run_.report({name, time.value / baseline.value, "times"}, {{"the paper", papers, "times"},
                                                               {"baseline", baseline.value, "s"},
                                                               {"shielded", time.value, "s"},
                                                               {"median", medianOf(times.shielded), "s"}});
  }

  static double medianPrinted(const Command& command) {
    std::array<double, 5> values{};
    for (double& value : values) value = std::stod(timeCommand(command).output);
    return medianOf(values);
  }

  void measureFault() {
    constexpr size_t kPages = 16384;
    // With a window that holds every page, and none to open, only userfaultfd is left.
    const Result limit = run_.once(suite_ + "/fault/no-vault", "us", [&] {
      return medianPrinted(shielded(2 * kPages, load("first-touch", kPages)));
    });
    run_.report({suite_ + "/fault", medianPrinted(shielded(32, load("fault", kPages))), "us"}, {limit});
  }

  // Databases are measured at the default window size.
  void measureDatabase(const std::string& program, const std::function<Timing(const Launcher&)>& time) {
    const std::string name = suite_ + "/" + program;
    if (!run_.wants(name)) return;
    Times times;
    for (int i = 0; i < 3; ++i) {
      const Timing plain = time(std::identity());
      const Timing under = time([&](Command command) { return shielded(256, std::move(command)); });
      if (plain.output != under.output)
        fail(PXC_ERROR_INTERNAL, "{} gave different output under the shield", program);
      times.plain.push_back(plain.seconds);
      times.shielded.push_back(under.seconds);
    }
    const Result baseline = run_.once(name + "/baseline", "s", [&] { return medianOf(times.plain); });
    const Result slowed = run_.once(name + "/shielded", "s", [&] { return medianOf(times.shielded); });
    run_.report({name, slowed.value / baseline.value, "times"}, {baseline, slowed});
  }

  void measureMemory() {
    const Command fill = load("fill", kGiB / kPageSize);
    const double plain = std::stod(timeCommand(fill).output);
    const auto before = static_cast<double>(daemon_.residentKibibytes());
    const double under = std::stod(timeCommand(shielded(256, fill)).output) +
                         static_cast<double>(daemon_.residentKibibytes()) - before;
    run_.report({suite_ + "/memory", 100 * (under / plain - 1), "% more"},
                {{"unshielded", plain / kKiB, "MiB"}, {"shielded", under / kKiB, "MiB"}});
  }

  // Times a short qsort in a 4-page window, from each offset in a page at which its stack can start. With
  // address randomisation off, the size of the environment selects the offset.
  void measureStackStarts() {
    constexpr size_t kStackAlignment = 16;
    const std::string digest = timeCommand(load("qsort", 2 * scaleDown_)).output;
    std::set<std::string> starts;
    std::vector<double> times;
    for (size_t padding = 0; padding < kPageSize; padding += kStackAlignment * scaleDown_) {
      Command command = shielded(4, load("located-qsort", 2 * scaleDown_));
      command.insert(command.begin(), {"setarch", "-R", "env", "PADDING=" + std::string(padding, 'x')});
      const Timing timing = timeCommand(command);
      if (!timing.output.starts_with(digest))
        fail(PXC_ERROR_INTERNAL, "qsort gave different output under the shield");
      if (!starts.insert(timing.output.substr(digest.size())).second)
        fail(PXC_ERROR_INTERNAL, "the stack started twice in one place, so the sweep would miss another");
      times.push_back(timing.seconds);
    }
    const std::string name = suite_ + "/stack-starts";
    const Result worst = run_.once(name + "/worst", "s", [&] { return std::ranges::max(times); });
    Run::print(meanSeconds(name, times), {{"median", medianOf(times), "s"}, worst});
  }

  Run& run_;
  std::string suite_;
  size_t scaleDown_;
  DaemonProcess daemon_;
  // Keyed by program, window and instances. Both tables share the cells for one instance in 4 pages, as the
  // paper's do.
  std::map<std::tuple<std::string, size_t, size_t>, Times> times_;
};

}  // namespace

void measureShield(Run& run) {
  if (run.names("shield")) {
    run.open("shield", "cuda");  // only to name the device
    ShieldSuite(run, "shield", "cuda", 1).measure();
  }
  if (run.names("shield-software")) ShieldSuite(run, "shield-software", "software", 16).measure();
}

}  // namespace pxc::bench
