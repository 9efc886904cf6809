#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "line_editor.h"
#include "session_arguments.h"

namespace bayou::cli {

// The interactive shell. Standard input and output must be a terminal, and the stop signals
// blocked.
class Shell {
 public:
  Shell(const SessionArguments& arguments, Parameters parameters);

  // Returns the exit status.
  int Run();

 private:
  void Enter(const std::string& line);
  void RunStatement(const std::string& statement, const Display& display);
  void RunShellCommand(const std::string& line);
  // Reports a failure of `work`, which Ctrl-C cancels. Returns whether there was none.
  bool Attempt(const std::function<void(const Display&)>& work);
  Completions Complete(std::string_view before, std::string_view after);
  std::string Prompt() const;

  Session session_;
  Parameters parameters_;
  Format format_;
  std::optional<int64_t> max_rows_ = 100;
  LineEditor editor_;
  std::string pending_;  // The lines of a statement that has not ended.
  std::optional<int> exit_status_;
};

}  // namespace bayou::cli
