#include "vault/daemon/metrics.h"

#include <algorithm>

namespace pxc::vault {
namespace {

std::string heading(std::string_view name, std::string_view type, std::string_view help) {
  return fmt::format("# HELP pixelcrypt_vault_{0} {2}\n# TYPE pixelcrypt_vault_{0} {1}\n", name, type, help);
}

std::string scalarMetric(std::string_view name, std::string_view help, uint64_t value) {
  return heading(name, name.ends_with("_total") ? "counter" : "gauge", help) +
         fmt::format("pixelcrypt_vault_{} {}\n", name, value);
}

const char* batchName(size_t index) { return operationName(static_cast<Operation>(index + 1)); }

}  // namespace

const char* operationName(Operation operation) {
  if (isBatch(operation)) return batchInfo(operation).name;
  static constexpr std::array<std::pair<Operation, const char*>, 19> kNames{{
      {Operation::Find, "find"},
      {Operation::List, "list"},
      {Operation::Status, "status"},
      {Operation::Metrics, "metrics"},
      {Operation::ListObjects, "list-objects"},
      {Operation::Import, "import"},
      {Operation::Generate, "generate"},
      {Operation::Delete, "delete"},
      {Operation::Grant, "grant"},
      {Operation::Revoke, "revoke"},
      {Operation::WriteObjects, "write-objects"},
      {Operation::ImportSessionKey, "import-session-key"},
      {Operation::GenerateSessionKey, "generate-session-key"},
      {Operation::DropSessionKey, "drop-session-key"},
      {Operation::Enrol, "enrol"},
      {Operation::CreateForkToken, "bequeath"},
      {Operation::SealPages, "seal-pages"},
      {Operation::OpenPages, "open-pages"},
      {Operation::Stop, "stop"},
  }};
  for (const auto& [known, name] : kNames) {
    if (known == operation) return name;
  }
  return "unknown";
}

Counts& Counts::operator+=(const Counts& more) {
  done += more.done;
  denied += more.denied;
  failed += more.failed;
  return *this;
}

void Metrics::countBatch(Operation operation, const Counts& messages, Clock::duration time) {
  OperationTotals& totals = batches_.at(static_cast<uint32_t>(operation) - 1);
  totals.done += messages.done;
  totals.denied += messages.denied;
  totals.failed += messages.failed;
  totals.nanoseconds += std::chrono::nanoseconds(time).count();
  const double seconds = std::chrono::duration<double>(time).count();
  ++totals.buckets.at(std::ranges::lower_bound(kBucketSeconds, seconds) - kBucketSeconds.begin());
}

void Metrics::appendMessages(std::string& text) const {
  text += heading("messages_total", "counter", "Messages that were given a key to work on.");
  for (size_t i = 0; i < batches_.size(); ++i) {
    const OperationTotals& totals = batches_[i];
    for (const auto& [outcome, count] :
         {std::pair("done", totals.done.load()), std::pair("denied", totals.denied.load()),
          std::pair("failed", totals.failed.load())}) {
      text += fmt::format("pixelcrypt_vault_messages_total{{operation=\"{}\",outcome=\"{}\"}} {}\n",
                          batchName(i), outcome, count);
    }
  }
}

void Metrics::appendTimes(std::string& text) const {
  text += heading("request_seconds", "histogram", "From taking a request out of a ring to answering it.");
  for (size_t i = 0; i < batches_.size(); ++i) {
    uint64_t count = 0;
    for (size_t bucket = 0; bucket <= kBucketSeconds.size(); ++bucket) {
      count += batches_[i].buckets[bucket];
      text += fmt::format(
          "pixelcrypt_vault_request_seconds_bucket{{operation=\"{}\",le=\"{}\"}} {}\n", batchName(i),
          bucket < kBucketSeconds.size() ? fmt::format("{}", kBucketSeconds[bucket]) : "+Inf", count);
    }
    text += fmt::format(
        "pixelcrypt_vault_request_seconds_sum{{operation=\"{0}\"}} {1}\n"
        "pixelcrypt_vault_request_seconds_count{{operation=\"{0}\"}} {2}\n",
        batchName(i), static_cast<double>(batches_[i].nanoseconds) / std::nano::den, count);
  }
}

std::string Metrics::text(const DaemonStatus& status) const {
  std::string text = heading("info", "gauge", "Which engine holds the keys.") +
                     fmt::format("pixelcrypt_vault_info{{engine=\"{}\"}} 1\n", status.engine);
  text += scalarMetric("start_time_seconds", "When the daemon started.", status.started);
  text += scalarMetric("keys", "Keys in the store.", status.keys);
  text += scalarMetric("connections", "Open connections.", status.connections);
  text += scalarMetric("refused_connections_total", "Connections past a limit, or with a wrong greeting.",
                       refusedConnections);
  text += scalarMetric("refused_requests_total", "Requests that were refused as a whole.", refusedRequests);
  text += scalarMetric("changes_total", "Changes to the store.", changes);
  text += scalarMetric("lost_audit_writes_total", "Lines of the audit log that were lost.", lostAuditWrites);
  text += scalarMetric("shielded_processes", "Processes whose memory the vault seals.", status.shielded);
  text += scalarMetric("sealed_pages_total", "Pages that were sealed for them.", sealedPages);
  text += scalarMetric("opened_pages_total", "Pages that were opened for them.", openedPages);
  appendMessages(text);
  appendTimes(text);
  return text;
}

}  // namespace pxc::vault
