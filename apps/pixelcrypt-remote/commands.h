#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace pxc::remote {

struct ServeOptions {
  std::string display;
  std::optional<std::string> key;
  std::optional<std::string> recipientsFile;
  std::optional<std::string> hostKey;
  std::string listen = "127.0.0.1:5970";
  uint64_t quality = 80;
  bool audio = false;
  bool viewOnly = false;
  bool noClipboard = false;
};

struct ViewOptions {
  std::string address;
  std::string key;
  std::optional<std::string> serverKey;
  std::string dump;
  std::optional<uint64_t> frames;
  bool headless = false;
  bool noClipboard = false;
  bool noAudio = false;
  bool noResize = false;
  bool allowUnprotected = false;
  bool force = false;
};

// Each runs until it is told to stop.
void serve(const ServeOptions& options);
void view(const ViewOptions& options);

}  // namespace pxc::remote
