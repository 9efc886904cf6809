#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "bayou/export.h"

namespace bayou {

// Every failure. what() reads "[CLASS] message".
class BAYOU_API Error : public std::runtime_error {
 public:
  Error(std::string error_class, std::string message)
      : std::runtime_error("[" + error_class + "] " + message),
        error_class_(std::move(error_class)),
        message_(std::move(message)) {}

  // A stable name such as "UNRESOLVED_COLUMN.WITH_SUGGESTION": Spark's, where it has one.
  const std::string& error_class() const { return error_class_; }
  const std::string& message() const { return message_; }

 private:
  std::string error_class_;
  std::string message_;
};

}  // namespace bayou
