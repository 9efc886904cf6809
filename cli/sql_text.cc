#include "sql_text.h"

#include <filesystem>
#include <system_error>

namespace bayou::cli {

std::string StringLiteral(const std::string& text) {
  std::string literal = "'";
  for (const char c : text) {
    if (c == '\'' || c == '\\') literal += '\\';
    literal += c;
  }
  return literal + "'";
}

std::string QuotedName(const std::string& name) {
  std::string quoted = "`";
  for (const char c : name) {
    quoted.append(c == '`' ? 2 : 1, c);
  }
  return quoted + "`";
}

std::string TableName(const std::string& table) {
  std::error_code ignored;
  const bool is_path = table.find('/') < table.find('`') ||
                       std::filesystem::is_directory(table + "/_delta_log", ignored);
  const bool is_relative = !table.starts_with('/') && table.find(":/") == std::string::npos;
  const std::string path = is_relative ? (std::filesystem::current_path() / table).string() : table;
  return is_path ? "delta." + QuotedName(path) : table;
}

}  // namespace bayou::cli
