// Paths that name an object in a cloud, such as s3://bucket/key. The key is not escaped.

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace bayou::store {

// The length of "s3:" in "s3://bucket/key", or 0.
size_t SchemeLength(std::string_view path);

inline bool IsUrl(std::string_view path) { return SchemeLength(path) > 0; }

// Resolves ".", ".." and doubled slashes in an absolute path or a URL, by its text alone.
std::string Normalize(std::string_view path);

// Whether `path` is `folder` or lies below it. Neither may hold "." or "..". The schemes of one
// cloud, such as s3 and s3a, are the same.
bool IsWithin(std::string_view path, std::string_view folder);

enum class Cloud { kS3, kAzure, kGoogle };

struct Url {
  // Fails for another scheme, and for a bucket or a host that could lead a request elsewhere.
  static Url Parse(std::string_view text);

  // All before the key.
  std::string Root() const;
  std::string ToString() const;

  Cloud cloud = Cloud::kS3;
  std::string scheme;
  std::string bucket;  // Azure calls it a container.
  std::string host;    // Only in abfss://container@host.
  std::string key;     // With no slash at either end.
};

}  // namespace bayou::store
