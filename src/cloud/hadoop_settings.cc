#include "cloud/hadoop_settings.h"

#include <array>
#include <functional>
#include <optional>
#include <string_view>

#include "base/error.h"
#include "base/text.h"

namespace bayou::cloud {
namespace {

using store::StorageOptions;

// Finds a setting by its general name.
using Lookup = std::function<std::optional<std::string>(std::string_view)>;

struct Equivalent {
  std::string_view setting;
  std::string_view option;
};

constexpr auto kEquivalents = std::to_array<Equivalent>({
    {"fs.s3a.access.key", "aws_access_key_id"},
    {"fs.s3a.secret.key", "aws_secret_access_key"},
    {"fs.s3a.session.token", "aws_session_token"},
    {"fs.s3a.endpoint.region", "aws_region"},
    {"fs.s3a.requester.pays.enabled", "aws_request_payer"},
    {"fs.azure.account.key", "azure_storage_account_key"},
    {"fs.azure.sas.fixed.token", "azure_storage_sas_key"},
    {"fs.azure.account.oauth2.client.id", "azure_client_id"},
    {"fs.azure.account.oauth2.client.secret", "azure_client_secret"},
    {"fs.gs.auth.service.account.json.keyfile", "google_service_account"},
});

StorageOptions Translate(const Lookup& find, bool allows_tls) {
  StorageOptions options;
  for (const auto& [setting, option] : kEquivalents) {
    if (const auto value = find(setting)) options[std::string(option)] = *value;
  }
  if (std::optional<std::string> endpoint = find("fs.s3a.endpoint")) {
    if (!store::IsUrl(*endpoint)) endpoint->insert(0, allows_tls ? "https://" : "http://");
    if (endpoint->starts_with("http://")) options["aws_allow_http"] = "true";
    options["aws_endpoint"] = *endpoint;
  }
  if (find("fs.s3a.aws.credentials.provider")
          .value_or("")
          .ends_with(".AnonymousAWSCredentialsProvider")) {
    options["aws_skip_signature"] = "true";
  }
  // https://login.microsoftonline.com/<tenant>/oauth2/token
  if (const auto login = find("fs.azure.account.oauth2.client.endpoint")) {
    const std::string authority = login->substr(0, login->find("/oauth2/"));
    const size_t slash = authority.rfind('/');
    options["azure_authority_host"] = authority.substr(0, slash);
    options["azure_tenant_id"] = authority.substr(slash + 1);
  }
  return options;
}

}  // namespace

void CheckHadoopSetting(const std::string& name) {
  for (const std::string_view part : {"encryption", "assumed.role"}) {
    if (name.find(part) == std::string::npos) continue;
    Fail("UNSUPPORTED_FEATURE.SETTING",
         "bayou lacks the setting {}. Use a storage option or an AWS profile instead.", name);
  }
}

std::vector<StorageOptions> TranslateHadoopSettings(const StorageOptions& settings,
                                                    const store::Url& url) {
  const Lookup general = [&](std::string_view name) -> std::optional<std::string> {
    for (const std::string_view prefix : {"", "spark.hadoop."}) {
      const auto found = settings.find(Format("{}{}", prefix, name));
      if (found != settings.end() && !found->second.empty()) return found->second;
    }
    return std::nullopt;
  };
  const Lookup specific = [&](std::string_view name) {
    constexpr std::string_view kS3 = "fs.s3a.";
    return general(name.starts_with(kS3)
                       ? Format("{}bucket.{}.{}", kS3, url.bucket, name.substr(kS3.size()))
                       : Format("{}.{}", name, url.host));
  };

  constexpr std::string_view kTls = "fs.s3a.connection.ssl.enabled";
  const bool allows_tls = !SameName(specific(kTls).value_or(general(kTls).value_or("")), "false");
  return {Translate(specific, allows_tls), Translate(general, allows_tls)};
}

}  // namespace bayou::cloud
