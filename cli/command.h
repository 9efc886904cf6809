// A subcommand, described without CLI11, which is slow to compile and which only main.cc includes.

#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace bayou::cli {

// The arguments make no sense. The process exits with status 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Argument {
  std::string names;       // "-f,--file", or "TABLE" for a positional argument.
  std::string value_name;  // "FILE". An option without one is a flag.
  std::string help;
  // Takes each value in turn, or "" for a flag. It may throw UsageError.
  std::function<void(const std::string&)> take;
  bool required = false;
  bool repeats = false;
};

struct Command {
  std::string name;
  std::string help;
  std::vector<std::string> examples;
  std::vector<Argument> arguments;
  // Returns the exit status. If it throws, the failure is reported and the status is 1.
  std::function<int()> run;
};

// An option that may repeat, and whose values are NAME=VALUE.
Argument Assignments(const std::string& names, std::string help,
                     std::function<void(const std::string&, const std::string&)> take);

// The value of the option `name`, which is a whole number from 0.
int64_t ParseCount(const std::string& name, const std::string& text);

}  // namespace bayou::cli
