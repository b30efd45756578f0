// A temporary folder in which to run the programs as a user would.
#pragma once

#include <sys/types.h>

#include "tests/support/devices.h"

namespace pxc::test {

struct Outcome {
  int status;          // 128 + the signal, if one ended it
  std::string output;  // standard output and error

  bool says(std::string_view text) const { return output.find(text) != std::string::npos; }
};

// Returns the folder of the running test program.
std::filesystem::path testsFolder();

// A shell command. It is killed if it has not been waited for.
class Process : public NonCopyable {
 public:
  Process(const std::filesystem::path& folder, const std::string& command);
  ~Process() override;

  pid_t id() const { return id_; }
  std::string output() const;
  Outcome wait();

 private:
  std::filesystem::path log_;
  pid_t id_;
};

// Returns false if the condition has not become true within a minute.
bool eventually(const std::function<bool()>& condition);

class Sandbox : public NonCopyable {
 public:
  // The sandbox starts with a file "key" that holds this id and key.
  static constexpr std::string_view kKeyId = "00112233445566778899aabbccddeeff";
  static constexpr std::string_view kKey = "8f3ac1d27be6049155e2a7c90d6b3f48";

  Sandbox();
  ~Sandbox() override;

  std::filesystem::path path(const std::string& name) const { return folder_ / name; }
  Bytes read(const std::string& name) const;
  void write(const std::string& name, ByteView bytes) const;
  bool has(const std::string& name) const { return exists(path(name)); }
  std::vector<std::string> list(const std::string& name = ".") const;
  reference::Rgb picture(const std::string& folder, size_t number) const;

  std::unique_ptr<Process> start(const std::string& command) const {
    return std::make_unique<Process>(folder_, command);
  }
  Outcome run(const std::string& command) const { return start(command)->wait(); }
  // Requires success.
  Outcome must(const std::string& command) const;
  // Checks the exit status and the message, and that no file was left or lost.
  void mustFail(const std::string& command, int status, std::string_view message) const;
  // Skips the suite unless each of these programs is installed.
  void need(std::initializer_list<const char*> programs) const;

  // Seals a video of tests/data/media as "sealed".
  void pack(const std::string& video, const std::string& as = "sealed") const;
  // Writes a raw video of a photograph that pans, at 25 frames a second.
  void writeFootage(const std::string& name, Size size, uint32_t frames) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace pxc::test
