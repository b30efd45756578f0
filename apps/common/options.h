// Command-line options that the programs share.
#pragma once

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>

namespace pxc::app {

// A validator for Option::transform. CLI11 alone would take a leading zero to mean octal.
inline CLI::Validator wholeNumber(uint64_t min, uint64_t max = UINT64_MAX) {
  const auto convert = [=](std::string& text) {
    const bool isHex = text.starts_with("0x");
    const char* end = text.data() + text.size();
    uint64_t number = 0;
    const auto [stop, problem] = std::from_chars(text.data() + (isHex ? 2 : 0), end, number, isHex ? 16 : 10);
    if (problem != std::errc() || stop != end || number < min || number > max)
      return fmt::format("give a whole number from {}{}", min,
                         max < UINT64_MAX ? fmt::format(" to {}", max) : "");
    text = std::to_string(number);
    return std::string();
  };
  return {convert, ""};
}

inline void addAllowUnprotected(CLI::App& command, bool& isAllowed) {
  command.add_flag(
      "--allow-unprotected", isAllowed,
      "Go on even where keys or pictures would be in system RAM; PIXELCRYPT_ALLOW_UNPROTECTED=1 does too");
}

inline void addDump(CLI::App& command, std::string& folder, bool& force) {
  command.add_option("--dump", folder, "Write each picture there, in the clear, as 000001.ppm onward")
      ->type_name("DIR");
  command.add_flag("--force", force, "With --dump, replace pictures that are there");
}

}  // namespace pxc::app
