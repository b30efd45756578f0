#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "api/choice.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt/commands.h"

namespace pxc::app {
namespace {

const char* nameOf(DeviceKind kind) {
  constexpr std::array kNames = {"discrete", "integrated", "software", "cpu"};
  return kNames.at(static_cast<size_t>(kind));
}

nlohmann::ordered_json jsonOf(const api::DeviceReport& report) {
  nlohmann::ordered_json entry = {
      {"backend", report.backend}, {"available", report.problem.empty()}, {"auto", report.automatic}};
  if (!report.problem.empty()) entry["problem"] = report.problem;
  if (!report.device) return entry;
  entry["number"] = report.number;
  entry["name"] = report.device->name;
  entry["kind"] = nameOf(report.device->kind);
  entry["variant"] = report.device->variant;
  entry["ciphers"] = report.ciphers;
  if (const std::string warning = api::warningFor(*report.device); !warning.empty())
    entry["warning"] = warning;
  return entry;
}

void print(const api::DeviceReport& report) {
  if (!report.device) return fmt::print("{:<5} unavailable: {}\n", report.backend, printable(report.problem));
  const DeviceInfo& device = *report.device;
  fmt::print("{:<5} {} ({}){}\n", report.backend, printable(device.name), nameOf(device.kind),
             report.automatic ? ", chosen by auto" : "");
  if (!report.problem.empty()) return fmt::print("      passed over: {}\n", printable(report.problem));
  fmt::print("      {}: {}\n", device.variant, fmt::join(report.ciphers, " "));
  if (const std::string warning = api::warningFor(device); !warning.empty())
    fmt::print("      warning: {}\n", printable(warning));
}

}  // namespace

void listDevices(bool json) {
  nlohmann::ordered_json entries = nlohmann::ordered_json::array();
  for (const api::DeviceReport& report : api::surveyDevices()) {
    if (!json) print(report);
    entries.push_back(jsonOf(report));
  }
  if (json)
    fmt::print("{}\n", nlohmann::ordered_json{{"devices", entries}}.dump(
                           2, ' ', true, nlohmann::json::error_handler_t::replace));
}

}  // namespace pxc::app
