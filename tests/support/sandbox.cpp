#include "tests/support/sandbox.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

namespace pxc::test {
namespace {

namespace fs = std::filesystem;

std::string contentsOf(const fs::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

}  // namespace

fs::path testsFolder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

Process::Process(const fs::path& folder, const std::string& command) {
  static int count = 0;
  log_ = folder.parent_path() / fmt::format("log-{}", ++count);
  std::string script = fmt::format(
      "cd '{0}' || exit; PATH='{1}/../../bin:{1}/../../examples:{1}':$PATH:'{1}/../../servers'; exec "
      "</dev/null >'{2}' 2>&1\n{3}",
      folder.native(), testsFolder().native(), log_.native(), command);
  // The command gets its own process group, so that all of it can be killed, and default signal handlers,
  // whatever started the tests.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  std::string shell = "bash";
  std::string flag = "-c";
  const std::array<char*, 4> arguments = {shell.data(), flag.data(), script.data(), nullptr};
  const int result = posix_spawnp(&id_, shell.c_str(), nullptr, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  REQUIRE(result == 0);
}

Process::~Process() {
  if (id_ == 0) return;
  kill(-id_, SIGTERM);
  waitpid(id_, nullptr, 0);
}

std::string Process::output() const { return contentsOf(log_); }

Outcome Process::wait() {
  int status = 0;
  const pid_t id = std::exchange(id_, 0);
  REQUIRE(waitpid(id, &status, 0) == id);
  Outcome outcome{WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), output()};
  CHECK_MESSAGE(!outcome.says("Validation "), outcome.output);
  CHECK_MESSAGE(!outcome.says("OpenGL, high severity"), outcome.output);
  CHECK(!outcome.says(Sandbox::kKey));
  return outcome;
}

bool eventually(const std::function<bool()>& condition) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > end) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

Sandbox::Sandbox() {
  std::string name = fs::temp_directory_path() / "pixelcrypt-test-XXXXXX";
  REQUIRE(mkdtemp(name.data()) != nullptr);
  folder_ = fs::path(name) / "work";
  fs::create_directory(folder_);
  write("key", viewOf(fmt::format("{}:{}\n", kKeyId, kKey)));
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  // Shows a sanitizer's report to CTest, even from a process whose exit status nobody looked at. A static
  // sandbox outlives doctest, so this cannot be a CHECK.
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_.parent_path(), ignored)) {
    const Outcome log{0, entry.is_regular_file() ? contentsOf(entry.path()) : ""};
    if (log.says("Sanitizer: ") || log.says(": runtime error: ")) fmt::print(stderr, "{}", log.output);
  }
  fs::remove_all(folder_.parent_path(), ignored);
}

Bytes Sandbox::read(const std::string& name) const {
  const std::string contents = contentsOf(path(name));
  return {contents.begin(), contents.end()};
}

void Sandbox::write(const std::string& name, ByteView bytes) const {
  std::ofstream(path(name), std::ios::binary)
      .write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
}

std::vector<std::string> Sandbox::list(const std::string& name) const {
  std::vector<std::string> names;
  if (!has(name)) return names;
  for (const fs::directory_entry& entry : fs::directory_iterator(path(name)))
    names.push_back(entry.path().filename());
  std::sort(names.begin(), names.end());
  return names;
}

reference::Rgb Sandbox::picture(const std::string& folder, size_t number) const {
  std::istringstream file(contentsOf(path(fmt::format("{}/{:06}.ppm", folder, number))));
  std::string magic;
  int most = 0;
  reference::Rgb image;
  file >> magic >> image.size.width >> image.size.height >> most;
  REQUIRE((magic == "P6" && most == 255 && file.get() == '\n'));
  image.pixels.assign(std::istreambuf_iterator<char>(file), {});
  REQUIRE(image.pixels.size() == size_t{3} * image.size.width * image.size.height);
  return image;
}

Outcome Sandbox::must(const std::string& command) const {
  Outcome outcome = run(command);
  REQUIRE_MESSAGE(outcome.status == 0, command, "\n", outcome.output);
  return outcome;
}

void Sandbox::mustFail(const std::string& command, int status, std::string_view message) const {
  const std::vector<std::string> before = list();
  const Outcome outcome = run(command);
  INFO(command, "\n", outcome.output);
  CHECK(outcome.status == status);
  CHECK(outcome.says(message));
  CHECK(list() == before);
}

void Sandbox::need(std::initializer_list<const char*> programs) const {
  for (const char* program : programs) {
    if (run(fmt::format("command -v {}", program)).status != 0)
      skipSuite(fmt::format("{} is not installed", program));
  }
}

void Sandbox::pack(const std::string& video, const std::string& as) const {
  must(fmt::format("pixelcrypt pack --codec jpeg '{}' -o {} --key key --force",
                   absolute(dataFile("media/" + video)).native(), as));
}

void Sandbox::writeFootage(const std::string& name, Size size, uint32_t frames) const {
  std::ofstream file(path(name), std::ios::binary);
  file << fmt::format("YUV4MPEG2 W{} H{} F25:1 Ip A1:1 C420jpeg XCOLORRANGE=FULL\n", size.width, size.height);
  for (uint32_t frame = 0; frame < frames; ++frame) {
    const Bytes rgb = reference::photograph(size, 2 * frame).pixels;
    std::array<std::string, 3> planes;
    for (size_t i = 0; i < rgb.size() / 3; ++i) {
      planes[0].push_back(static_cast<char>(rgb[3 * i + 1]));
      if (i % 2 != 0 || i / size.width % 2 != 0) continue;
      planes[1].push_back(static_cast<char>(128 + (rgb[3 * i + 2] - rgb[3 * i + 1]) / 3));
      planes[2].push_back(static_cast<char>(128 + (rgb[3 * i] - rgb[3 * i + 1]) / 3));
    }
    file << "FRAME\n" << planes[0] << planes[1] << planes[2];
  }
}

}  // namespace pxc::test
