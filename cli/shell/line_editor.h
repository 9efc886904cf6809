#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <histedit.h>

namespace bayou::cli {

// What could stand in place of the last `replaced` bytes before the cursor.
struct Completions {
  size_t replaced = 0;
  std::vector<std::string> words;
};

// Reads lines from the terminal, with libedit.
class LineEditor {
 public:
  using Completer = std::function<Completions(std::string_view before, std::string_view after)>;

  enum class Outcome { kLine, kInterrupted, kEnded, kTerminated };
  struct Input {
    Outcome outcome;
    std::string line;  // With its line break.
  };

  // An empty `history_file` keeps nothing for later.
  LineEditor(std::string history_file, Completer completer);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor();

  // The stop signals must be blocked. One that arrives ends the line.
  Input Read(std::string prompt);

  // Lets the arrow keys and Ctrl-R bring `entry` back: until the shell ends, or also in later ones.
  void Remember(const std::string& entry);
  void Save(const std::string& entry) const;

 private:
  static LineEditor& Of(EditLine* editor);
  // As libedit wants it: 1 for a key, 0 at the end of the input, and -1 to give up the line.
  int ReadKey(wchar_t& key);
  unsigned char Complete();

  const std::string history_file_;
  const Completer completer_;
  std::string prompt_;
  int signals_ = -1;  // A signalfd.
  int signal_ = 0;
  History* history_;
  EditLine* editor_ = nullptr;
};

}  // namespace bayou::cli
