#pragma once

#include <string>
#include <string_view>

#include <fmt/base.h>

#include "bayou/error.h"

namespace bayou {

std::string FormatArguments(fmt::string_view format, fmt::format_args arguments);

// fmt::format, without the compile time of its header.
template <typename... Args>
std::string Format(fmt::format_string<Args...> format, Args&&... arguments) {
  return FormatArguments(format.get(), fmt::make_format_args(arguments...));
}

// Throws an Error. The message says what failed, where, and what to do.
template <typename... Args>
[[noreturn]] void Fail(std::string_view error_class, fmt::format_string<Args...> format,
                       Args&&... arguments) {
  throw Error(std::string(error_class),
              FormatArguments(format.get(), fmt::make_format_args(arguments...)));
}

// Throws INTERNAL_ERROR: a fault in bayou, not in its input.
[[noreturn]] void FailInternally(std::string_view what);

}  // namespace bayou
